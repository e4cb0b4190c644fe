package generated

import (
	"maps"
	"slices"
	"text/template"
	"time"
)

// repeatableFunctions replace those whose result depends on the order of a map or the machine's time zone, or that read the clock.
func repeatableFunctions(originals template.FuncMap, now func() time.Time) template.FuncMap {
	inZone := func(layout string, when any, zone string) string {
		switch when.(type) {
		case time.Time, *time.Time, int, int32, int64:
		default:
			when = now() // Sprig takes anything else for the present.
		}
		return originals["dateInZone"].(func(string, any, string) string)(layout, when, zone)
	}
	date := func(layout string, when any) string {
		if instant, isTime := when.(time.Time); isTime {
			return instant.Format(layout)
		}
		return inZone(layout, when, "UTC")
	}
	return template.FuncMap{
		"date": date, "dateInZone": inZone, "date_in_zone": inZone,
		"htmlDate":       func(when any) string { return date(time.DateOnly, when) },
		"htmlDateInZone": func(when any, zone string) string { return inZone(time.DateOnly, when, zone) },
		"ago": func(when any) string {
			since, _ := time.Parse(time.RFC3339Nano, inZone(time.RFC3339Nano, when, "UTC"))
			return now().Sub(since).Round(time.Second).String()
		},
		"durationRound": func(span any) string {
			if since, isTime := span.(time.Time); isTime {
				span = int64(now().Sub(since))
			}
			return originals["durationRound"].(func(any) string)(span)
		},
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}
