apiVersion: v2
name: attune
description: Right-sizes Kubernetes pods in place, with numbers that kubectl can check
type: application
version: 0.2.0
appVersion: v0.2.0
kubeVersion: ">=1.32.0-0"
keywords: [right-sizing, resources, in-place-resize, prometheus]
annotations:
  artifacthub.io/license: Apache-2.0
