apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  labels:
    kubernetes.io/metadata.name: generated-44515de
  name: generated-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:21Z"
  labels:
    kubernetes.io/metadata.name: generated-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:21Z"
  name: generated-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
data:
  outcome: succeeded
  release: generated-44515de
  revision: "2"
  source: generating
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  labels:
    staged-installer/summary: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:outcome: {}
        f:release: {}
        f:revision: {}
        f:source: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/summary: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:24Z"
  name: staged-installer.generated-44515de
  namespace: generated-44515de-state
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6TPvarCQBTE8f4+xtRJkc3m7sdrWIrFnpzZENSNJEELybuLIGKt9cD8+e3vOI5FEbFjP3NFhZLOXC6pJyIGFs5ppdbWdk2nfO2I0DndCiroOHBZEeGNF+eN85kanDHYqq/PT9Mwllom+Qww5Rya9N9Iy6Ah/x7g9Ql6C0RFrTgRq631OWE7/D0CAAD//4NcEoshAQAA
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJnZW5lcmF0ZWQtNDQ1MTVkZSIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiI4MGFjYjM3NWY5NThlNDFlNTYyMmYxOTJhODg2NjJhYWYzMDIwZmVhNjM3MTQwY2ViYTM1NjU1YzNiZDdjOTAyIiwicnVsZXMiOiI3ZTk5NTEwZGY2NjJlMTgwMzU3YThiOWExZDg3YmM2Y2JiNmI1ZTdkMDRhYzMwYzZkZDI3ZmRhYzhiZTMyZTY5Iiwic291cmNlcyI6WyJnZW5lcmF0aW5nIl0sIm9iamVjdHMiOjQsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MjJaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiODAzNThhNDVlYTY3ZWQ4Y2YzNDk2NDY4ODQ1Mzc4NGM3YjQ3Y2JhOTU3YjBlNmQ0ZmQ0MTdmMDUxODI3NzM4ZCIsInBhcnRzIjoxfX0seyJudW1iZXIiOjIsImRpZ2VzdCI6Ijg0YTkwMDExZGNkYmVhZmM1ZWRjNmYzYzQ1ZWRlNGFmZmIwYmJjMzYwMTg1MzQ4ZDdhNGQxNTU4ZTgwYzkwODYiLCJydWxlcyI6IjJhYzZmMzZkODYyMjBjZDYwMmVlNjE0ODE0OWEzM2E0ZGE0ODdiNzY0MjZiNTgyMDAzYTFlMDY0NzczZWYxMGEiLCJzb3VyY2VzIjpbImdlbmVyYXRpbmciXSwib2JqZWN0cyI6Mywib3V0Y29tZSI6eyJzdGF0dXMiOiJzdWNjZWVkZWQiLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMToyM1oifSwiY29udGVudCI6eyJzaGEyNTYiOiI2N2I1M2M4NDY3OWI2MTQwYTQ4MjM1MDA1YjNhOWI1MDQyYmY3NmEyZGRmOTRiM2QxZWIxMmYwOGIzOWQzOThhIiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjIsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MjRaIn19
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:21Z"
  labels:
    staged-installer/record: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:inventory.json.gz: {}
        f:record.json: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/record: {}
      f:type: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:24Z"
  name: staged-installer.generated-44515de
  namespace: generated-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/7xYS3PiuhLe318x5TpLgh+YZ9VZEEhykolJwsMEbs1ClmQjkCWPJENgKv/9lmzMhMQhkzNTd2e6W9Knfnzq5ofBQIyNjhFhhgVQGJ25bt2uI2xUMpVMAHxPL3kqIJZG57/FcsIi41vFQBymMWZKq34YPFhiqIzODwMkxMdCEs6MjrG2jYqBgAJaswByYXQM9DigcMlXXnyx8sbdVTD2+fgKDe8uV0++v1gEk/blvH+zm9Dh7Xy6evLp+Qw5iI+n81vkoO93k6fp3dS2PRttvD6tjS78+mx8/bdRMSheY2p0DDCtx8Hm70zEN1ho0eOw7jlyA2uXDP4zXHvxk4LT+hbFG20WA6Q94C272wGxnjxi7bxR98kb84035luvm22WEH2pwS6yBlEuoCATDcc38+nVxJrRuXyo+RNvQqczez4BvqfNZBobHWM2ntPB+GbhxQ+7u/HDxru62A6uhtRbntOZ82DNp5OaN57VBjvPno+hNR8jMpteLgf9eXzXHyy95WDpxd7OW3YtT6/bebW5xvFcMVaEIaNjjDAUWOn7YAUKv++jjwTYMOP5uWJwQaIM9j4hCItMheOEAoWlKbM9ZHULYtpxjOfKr0U3AVJuuNAofHpT8y+S3dh62s6nrgXYsBGsBmK0av0qWMojws4CHnwWsO3+G8TT2BYghk/BbjDwd/ObiX2+gytYH1x9EjFe408jbhvP3yoGXACRFdBxsepqqxjrQ0XZVatqGRWDsCTVtWfU640atBoIA4StdtNptZsubrgusO1mu+6AMADQqdt26NTCALqNNmiGwMKNRgtijFoto2IIvCZ5wToVg8hJEomsHJRIceVFQWcsAAKJmapCHidAVRWWysyqvFRu3oI40UoUE6mPEDgiUgmgCGfVVUtWCd8vP21heqkCirBoioMF56seZyGJ0nyjjw8wfUAJyjboFgfdc0rg9nfWnhOG8vh8cL8Xx7+HPyH4SWGmfSSPHVOuMXupVDwe4pyg+zgkjBTOSMj7fn5PZ3bvr0dYrAnUzwJIErkPTP5l9jhTglOKxbBIl4OZ2Qc45myUUc9+qdnHCeVb/US8EA5xQgkEx5YjBRQOU7qXpmqBmSKwJElSteCC7Eo1XEJANZXl6ZiqFwLzH72MMwXoPUfdvQ6L14bOG8GJlQFQcJGfVnyaPcHZDQ9eivKfEAtFQn0pfBzfcoXZ+2k/IhEjLBri7ymW2pmQc4EIe+uFcoV5i4HUQUUgBhFGZ0ueCgbo2xo+bVAUMyIS8jUW26M8LZGaFwwlnDA1onlW4bVuGI6WvRaZF9rGqBghwRTJolN5i/WkvoAaUr6BeeJWQUIkFmssjs7/wMK8pHwzggscA43p9HbmvSBcELW91X3Ia4piWG24WBEWHQEoE5vX912EBJZSd2gl68xrFv2CukfB+1sM8n0PNFh6zp4Retf9oYbCET4GfyQwhylTJMbFsUnGsHmFHL7Ne476RIo00Wx1nqIoYw0RAFgF79b3KbXZo6lUWAw51Un2q6Y/2fvkil/ZVdu82G7PyUeeEm+EZh9rsi2cVWJQkHuPAhJn73RO9j83No9Mxvse7rRpUYwSLjBKNWMeAS0THxK7ACtJxAA9W6TJ28J8V1cU5d5AbQjE7y4v0x42UFyA6DgT5WuZ2Rtd9wVZZyRfqh3wbAIq1Y3y7XogAZAo3SW8NSts9kX21sDnNI1xVykAF/t38ISRIEGqsCxcnFVN9u7GCWeYKf1KppoQ8sc4JJEHdG+1tg88u9cWFLq2zVsSEzUELNI3Xdvm4DDu5T9zF6xt8153mFJhpnLU5dIiE/UCjvY2HL1IvLVt7t94Xd4/m4bctkjXh5QrTahr2zyMLNl30X/8/NGFkKdM6ZHzML9mIycEVM96H84wXwRgqEuTBRik8Rft1TBlMGuVOsZLnX77RVQMtQZshU6jZgdW0Gq6oatbgzWgqR4Tr9Ws9tUafY8SdefQ+DsTPj08WbpJzi9lZiPXl6oexKrZ9Ft5T/PFbYS2jcPAASg8YdZsuRhYVju0ACw3ywfeb3ps+3ce0hf9bQ9dOLNH7AY+7aVj+9qH/piMPvJQPkx/DvlCZXMneh3XQv4qpgDWa0E9aFkhbDasRpbl+5imEovOXw74y7b+iuuL2+ihNbMnjyC+u0COHI6/YmL794+baOGFXzfRsn3rt+O0Nk2s9uafiy3I3Jb1LP+/BPicr47qoPYnory+91q0X/fSxs3VeZ2CdEF1r3vSDTKNPxljjXuQxlgQWFa+e9WrSDtNZNlNhByEm23H1rCKSDdbbuMjlMmrTGR8c+ywXPCSL2wHu7WWWw9QzbVAoB1cnOhYTuPMds5q9ti2O5bdcayqVbNbtuu4jflHWLL/pn4j1O6fCLU/3Ixv5N2twMxdqh3rrW7uyoAf/rjZ097hb6HfuED9T1xgHq+Wkc1r3rRxPbqX4qrt8vcvgNe49AK/TYxyNQoG8tJ3kwGLlxde2AKPZTDwkxLgLYRvz8//+V8AAAD//0ZFagDQFQAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:23Z"
  labels:
    staged-installer/blob: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:part: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/blob: {}
      f:type: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:23Z"
  name: staged-installer.generated-44515de.67b53c84679b6140.0
  namespace: generated-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/7xY33OivhZ/v3/FDvN9dAsBtNaZ74NV22230FYpVu/sQ0gCRkPChqDVnf7vdwLS1tb+2t25b3DOSficH/mcHH4ZHKbE6BgJ4URCRfBX122CJiZGo1TlGUSv6XNRSERyo/PfejnlifGjYWCBipRwpVW/DBHNCVJG55cBMxoSmVPBjY6xBEbDwFBBrZnBfGZ0DHzrMzQXCy8dLLygu4iCUASneHh5srgLw9ksujk6mfbPNzdseDEdL+5CdjzBNhbBeHqBbfzz8uZufDkGwAN45fWZMxqEzUlw9q/RMBhZEmZ0DDhuptHq31IkVkRq0e2w6dn5CjknHH0bLr30TqFxc43TlTZLIdYR8ObdtU+tO49aG2/UvfMCsfICsfa65WYZ1U75m8Tyk0rAYCkaBufT8emNNWHT/NoJb7wbNp6A6Q0MPW2WF6nRMSbBlPnB+cxLrzeXwfXKOx2s/dMh8+bHbGJfW9PxjeMFE8ffeGAaIGsaYDoZn8z9/jS97Ptzb+7PvdTbePOu5el1G8+Zahz3DWNBOTY6xoggSZT2hyhYx32bfSzhihv39w1DSJqUsLcFQXliKpJmDCqSm3m5R36whinr2MZ942PZzWCer4TUKEJ27oSDbBNYd+vp2LUgH7aihS9Hi/ZHwTKRUP41EtFnAQP3dxCPUyBhiu6ije+Hm+n5DTjeoAVq+qefREyW5NOIj34HMbJVMFk0N0M2sdCgWUTj7CQYT9xJmHw0xuROSfhZtLZr3P9oGGgGZXncd6lFc0PDWD6cf3BgHVhGw6A8KzRTGE2I2tAFzVYUtxAhVgvYIIpbuAUsYLmO7ZAIHNpHFo6duHWIIMEt66gdO+0IAfcwwkbDkGRJK3oBjSdsU1IUxCnNtVKShOZKQkUFP1i08wMqzJKM3rEwvUJBRXkyJtFMiEVP8JgmRbXRB5aHkFFcbtCtoVwJRtH6T9YeU46ryL6H/vHzr+HPKLlThOsY5buB2a8xe0WuRDokVSPok5hyWgcjo6/H+TWd2b06GxG5pEi3H5hl+TYx1ZPZE1xJwRiRwzrRD2ZmH5JU8FFJcdulZp9kTKx1K3oiHJKMUQR3LUcKKhIXbCst1IxwRdGeIinUTEi62asROYJMU2ZVT4V6IjC/6WWCK8iuBO5udUQ+N7RfCN5YGUGFZtXX6kezJwU/F9FTUfWKiFQ01k6R3fzuV5i9R/sRTTjlyZD8LEiug4mEkJjyl1HYrzAvCMx1UjHNkVgSud4psD1Sc8BxJihXI1aVA1nqG8XOsucic6BtjIYRM7FCVbEcwIzmRC6J3Fn6joV5wsRqhGYkhe9vZ15JKiRV6wt9x3hOC5yolZALypMdAPvE5tlVF2NJ8lzfvvasM8948gF1j8HXt/CrfR+oZ+93tqewd9YfaigCk13wOwJzWHBFU1J/NitZrarKh2fzSuA+zWWRaYY4LnBSnlQZQXQAXz1Tb6nNHityReRQMF0fHzV9ZMw3V3xkV23zZLstD+5ESr4Qmn2iCa4O1h6DmlB7DNK07GoVwT5ubO6YBNv72dum9TnK0YzgQrPUDtB94ofCrsHmSkiY7NbCC5nZG531JV2W1LZX64tyvtirG1Wf6MEMIqp0b3xpVttsy/ylQShYkZKuUhDNtuz/hpGkUaFIXjtZ1m3ZbdJMcMKV7g2FPpJVC4pp4sGseq1Jaqut+WcJzAuaUjWEPNGeLoHpPwxT1WsVgiUwr/SNKFeEqwr1fmldC3qB0Fed6uFJ6pfA3HY2fcAeW2VlWxfMdSGUprQlMB8GgvK57rqPL12ERMGVHugepsNyoEOQ6Unq3Qnhi4Qcd1k2g36RftFRjQuOygtCx3iq0x1PJvXIaKB2bLccEFlR+9CNXd0Ql5AVegg7UxPnuzX6mWTq0mbpTy5DpvelhOHyllc5ZZYDzZcDPeYclLNl4zXNF7cVA0DiyIY4fsPssO0SaFlHsQXRfrNqnPyhh6Lfi5B29I8jNLAnt8SNQtYrAnAWojCgo/ciVI2qn0M+U+VUh5/ntZY/yylETSdqRm0rRoctq1VW+TanRU5k5x8b/gOsf9Lm7CK5bk/AzS1MLwfYzofBd0JBeHW7SmZe/H2VzI8uwqO0cMaZdbT6NljDMmz/5wL4XKx2zoHzN7K8vPLarN/0itb56XGTwWLG9A3vzTDkRfrJHGvcfpESSdG+47tVPcu0fYgtcIixjcnhkQ00rDrTh2239R7K7FklcrHaDVgleMoXwCau03abEXZcC0Y6wPUXbctufQX2VwcEAHQs0LGtA8sBbeDabmv6Hpbyz88fpNr9G6kOh6vgPL+8kIS7c7XhvcX55T7gD79FtrT38NPlDxxo/g0HpulingDheOPW2egql6dHrnjdAbIkf9GBstz+tOnki1Hk5yehm/k8nQ+8uA1v9zlQ/jR5Cf7H/f1//hcAAP//sJu3wmgVAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:21Z"
  labels:
    staged-installer/blob: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:part: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/blob: {}
      f:type: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:21Z"
  name: staged-installer.generated-44515de.80358a45ea67ed8c.0
  namespace: generated-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  of-extra: c2tTYk5zRlY0cE5ubWpFTWY4YVg=
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:of-extra: {}
      f:type: {}
    manager: compat.test
    operation: Update
    time: "2026-12-31T11:01:22Z"
  name: copy
  namespace: generated-44515de
type: Opaque
---
apiVersion: v1
data:
  hash: dXNlcjokMmEkMTAkbTVoTGdROFkxVVhhbU9FZDJzUlRLZWkxVlBYd2doTWZLd2dqOUxWOW11M1dwMDl3SEV5YTI=
  level: aW5mbw==
  lower: aXR5M2swc3FncHRvMmxtcW5ydmw=
  made: MjAyNi0xMi0zMSAxMTowMToyMA==
  pin: Nzg0Ng==
  plain: RTJZWGU0YlZsQ3VUMUlWY1ZUaVM=
  sum: YTZlNTJhMmQzOTQwMGEyNGRlMjBlY2Q0ZWU3MTY3NzM1ZTc0ZTdiYWFjNDZmODNjMjNjMmMzMjA0MGRlMzM3Zg==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  labels:
    staged-installer/release: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:hash: {}
        f:level: {}
        f:lower: {}
        f:made: {}
        f:pin: {}
        f:plain: {}
        f:sum: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:generated-44515de
    operation: Apply
    time: "2026-12-31T11:01:22Z"
  name: drawn
  namespace: generated-44515de
type: Opaque
---
apiVersion: v1
data:
  password: VlJ3VEpzT0xyZW40anR6bkNrSk8=
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  labels:
    staged-installer/release: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:password: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:generated-44515de
    operation: Apply
    time: "2026-12-31T11:01:22Z"
  name: login-bob
  namespace: generated-44515de
type: Opaque
---
apiVersion: v1
data:
  password: Wm1ramcxbzNNVzZJU1Bzckc5NG8=
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:22Z"
  labels:
    staged-installer/release: generated-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:password: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:generated-44515de
    operation: Apply
    time: "2026-12-31T11:01:22Z"
  name: login-eve
  namespace: generated-44515de
type: Opaque
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2026-12-31T11:01:21Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:generated-44515de
    operation: Update
    time: "2026-12-31T11:01:23Z"
  name: staged-installer.generated-44515de
  namespace: generated-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:23.685847Z"
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:23.806325Z"
