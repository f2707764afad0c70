package command

import "testing"

func TestCommandLineMistakes(t *testing.T) {
	runGolden(t, []goldenCase{
		{name: "mistakes/command", args: "verison"},
		{name: "mistakes/flag", args: "version --cleint"},
		{name: "mistakes/format", args: "version -o xml"},
		{name: "mistakes/argument", args: "version now"},
		{name: "mistakes/bundle-live", args: "explain web --from shop.tar.gz --live"},
		{name: "mistakes/bundle-watch", args: "status --from shop.tar.gz --watch"},
		{name: "mistakes/bundle-of-bundle", args: "doctor --from shop.tar.gz --bundle copy.tar.gz"},
		{name: "mistakes/bundle-prometheus", args: "doctor --from shop.tar.gz --prometheus-url localhost:9090"},
		{name: "mistakes/contexts", args: "status --contexts eu --all-contexts"},
		{name: "help/version", args: "version --help"},
	})
}

func TestDoctorsMistakes(t *testing.T) {
	runGolden(t, []goldenCase{
		{name: "doctor/workload", args: "doctor deploy/web"},
		{name: "doctor/address", args: "doctor --prometheus-url ftp://x"},
		{name: "doctor/not-a-bundle", args: "doctor --from -", stdin: "apiVersion: v1"},
		{name: "doctor/not-a-bundle-for-history", args: "history --from -", stdin: "apiVersion: v1"},
		{name: "doctor/directory", args: "diff --from testdata"},
	})
}
