apiVersion: v2
name: sample
description: A small chart with the traits that make charts hard to apply twice. Its program is in sample-webhook.
version: 1.0.0
