package usagefile

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
)

const (
	header = "timestamp,cpu_cores,memory_bytes\n"
	clean  = header + "1772442000,0.25,1048576\n1772442300,1.5,2097152\n"
)

var nine = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func gzipped(content string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return packed.String()
}

func inUTF16(content string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return encoded
}

var savedForms = map[string]string{
	"clean":                   clean,
	"gzipped":                 gzipped(clean),
	"CRLF and a BOM":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR alone":                strings.ReplaceAll(clean, "\n", "\r"),
	"UTF-16 with tabs":        inUTF16(strings.ReplaceAll(clean, ",", "\t")),
	"semicolons and commas":   "sep=;\ntimestamp;cpu_cores;memory_bytes\n1772442000;0,25;1.048.576\n1772442300;1,5;2 097 152\n",
	"a title and blank rows":  "Usage of \"web\", March\n,,\n" + strings.ReplaceAll(clean, "\n", "\n\n , ,\n"),
	"other order and case":    "Memory (bytes), Pod, TIMESTAMP, CPU Cores\n1048576, a, 1772442000, 0.25\n2097152, a, 1772442300, 1.5",
	"unsorted milliseconds":   header + "1772442300000,1.5,2097152\n1772442000000,0.25,1048576\n",
	"RFC 3339":                header + "2026-03-02T09:00:00Z,0.25,1048576\n2026-03-02T10:05:00.000+01:00,1.5,2097152\n",
	"a spreadsheet's times":   header + "2026-03-02 09:00,0.25,1048576\n2026/03/02 09:05:00 UTC,1.5,2097152\n",
	"quotes and thousands":    header + `"1,772,442,000","0.25","1,048,576"` + "\n" + `"1772442300.0","1.5","2,097,152.00"`,
	"quantities and exponent": header + "1772442000,250m,1Mi\n1.7724423000e9,1.5,2.097152e+06\n",
	"two exports joined":      header + "1772442000,0.25,1048576,,\n# part two\n" + header + "1772442300,1.5,2097152\n",
}

func TestFilesAsPeopleSaveThemGiveTheSameRows(t *testing.T) {
	want := []Row{{nine, 250, size.Mi}, {nine.Add(5 * time.Minute), 1500, 2 * size.Mi}}
	for name, content := range savedForms {
		if rows, err := Read(strings.NewReader(content)); err != nil || !slices.Equal(rows, want) {
			t.Errorf("%s: %v, %v; want %v", name, rows, err, want)
		}
	}
}

func TestAProblemNamesItsLineAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"\n":                                  "it is empty",
		header:                                "no rows under the header on line 1",
		"1772442000,0.25,1048576\n":           "line 1: there is no header",
		"title\ntime,cpu,memory_bytes\n":      "line 2: the header has no column cpu_cores",
		"date,time,cpu_cores,memory_bytes":    "line 1: columns 1 and 2 could both be timestamp",
		"title\n" + clean + "\nTotal,1,2":     `line 6: timestamp "Total" is not a time`,
		header + "02/03/2026 09:00,1,2":       `line 2: timestamp "02/03/2026 09:00" is not a time`,
		header + "300,1,2":                    `line 2: timestamp "300" is not a time`,
		header + "1.77244E+12,1,2":            "has lost its last digits",
		header + "1772442000,25%,2":           `line 2: cpu_cores "25%" is not a number`,
		header + "1772442000,-1,2":            `cpu_cores "-1" is negative`,
		header + "1772442000,1,Inf":           `memory_bytes "Inf" is more than any container uses`,
		header + "1772442000,0,25,1048576":    "line 2: it has 4 cells and the header 3",
		clean + `1772442600,"1,250",2`:        "line 4: cpu_cores \"1,250\" has a ',' where earlier rows have a '.'",
		clean + "1772442600,\"1,2\n":          "line 4: extraneous or missing",
		clean + "1772442600,\x1b[2J,2":        `cpu_cores "\x1b[2J" is not a number`,
		gzipped(clean)[:30]:                   "damaged or cut short",
		"PK\x03\x04":                          "save the sheet as CSV",
		gzipped(strings.Repeat("\n", 65<<20)): "more than 64 MiB",
	} {
		if _, err := Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", content, err, want)
		}
	}
}

func TestRowsJoinTheStepThatEndsAtOrAfterThem(t *testing.T) {
	at := func(minutes int) time.Time { return nine.Add(time.Duration(minutes) * time.Minute) }
	rows := []Row{{at(0), 10, 1}, {at(1), 100, 7}, {at(5), 20, 2}, {at(5), 200, usage.Gap}, {at(11), usage.Gap, 3}}
	samples, err := Samples(rows, "app", 5*time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	got := [][]int64{samples.Series[0].Values, samples.Series[1].Values}
	if diff := cmp.Diff([][]int64{{10, 150, usage.Gap, usage.Gap}, {1, 7, usage.Gap, 3}}, got); diff != "" || !samples.Range.Time(samples.Range.First).Equal(nine) {
		t.Errorf("the grid is %v, with (-want +got):\n%s", samples.Range, diff)
	}
	if _, err := Samples([]Row{{At: nine}, {At: nine.AddDate(20, 0, 0)}}, "app", 5*time.Minute); err == nil {
		t.Error("twenty years of steps were accepted")
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range savedForms {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := Read(strings.NewReader(content))
		if err != nil {
			return
		}
		for i, row := range rows {
			if min(row.CPU, row.Memory) < usage.Gap || row.At.Before(earliest) || !row.At.Before(latest) || i > 0 && row.At.Before(rows[i-1].At) {
				t.Fatalf("row %d is %v", i, row)
			}
		}
		if samples, err := Samples(rows, "app", 24*time.Hour); err != nil || samples.Range.Time(samples.Range.Last).Before(rows[len(rows)-1].At) {
			t.Fatalf("the grid %v ends before the last row: %v", samples.Range, err)
		}
	})
}
