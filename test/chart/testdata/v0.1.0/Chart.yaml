# What the chart of v0.1.0 rendered with its default values, as the release attune in attune-system.
apiVersion: v2
name: attune
version: 0.1.0
