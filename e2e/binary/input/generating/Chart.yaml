apiVersion: v2
name: generating
version: 1.0.0
