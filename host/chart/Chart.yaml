apiVersion: v2
name: celld-state
description: An admission webhook that keeps members in a celld fleet that cannot spare them
type: application
version: 0.2.0
appVersion: "0.2.0"
# The preStop sleep action is on by default from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [celld, admission, rollout]
