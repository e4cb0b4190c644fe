package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/staged-installer/installer/internal/approval"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/rollout"
)

func savePlan(ctx context.Context, installer *rollout.Installer, previews []*rollout.Preview, file string) error {
	for _, preview := range previews {
		if preview.Partial {
			return badInput("%s is not written, since this user could not read all of release %s; see its not-checked findings",
				file, preview.Plan.Release)
		}
	}
	saved, err := installer.Save(ctx, previews)
	if err != nil {
		return err
	}
	content, _ := json.MarshalIndent(saved, "", "  ") // It is plain data.
	if err := os.WriteFile(file, append(content, '\n'), 0o644); err != nil {
		return fmt.Errorf("saving the plan: %w", err)
	}
	return nil
}

func readPlan(file string) (saved approval.Plan, err error) {
	content, err := os.ReadFile(file)
	if err == nil {
		content, err = config.PlainText(file, content)
	}
	if err != nil {
		return saved, badInput("--plan: %w", err)
	}
	if err := json.Unmarshal(content, &saved); err != nil || saved.Format != approval.Format {
		return saved, badInput("%s is not a whole plan in the format %s; make one with installer plan --out", file, approval.Format)
	}
	return saved, nil
}
