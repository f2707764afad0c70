package usagefile

import (
	"bytes"
	"compress/gzip"
	"io"
	"runtime"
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

func row(minutes int, cpu int32, memory int64) Row {
	return Row{At: nine.Add(time.Duration(minutes) * time.Minute).UnixMilli(), CPU: cpu, Memory: memory}
}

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
	"Grafana":                 "\"Time\",\"CPU usage (cores)\",\"Memory usage (bytes)\"\n2026-03-02 09:00:00,0.250,1 MiB\n2026-03-02 09:05:00,1.50,2.00\u00a0MiB\n",
	"units in the headings":   "time;cpu [millicores];container_memory_working_set_KiB\n1772442000;250;1024\n1772442300;1500;2048\n",
	"a proved decimal comma":  "timestamp;cpu_cores;memory_bytes\n1772442000;0,25;1,000Mi\n1772442300;1,500;2,000Mi\n",
	"both marks":              header + `1772442000,250m,"1,024.0Ki"` + "\n" + `1772442300,"1.500,0m","2.048,00 KiB"`,
	"the very name wins":      "timestamp,cpu_millicores,cpu_cores,memory_bytes\n1772442000,1,0.25,1048576\n1772442300,1,1.5,2097152\n",
	"a cell of two lines":     "timestamp,note,cpu_cores,memory_bytes\n1772442000,\"a\n\n# b\",0.25,1048576\n# 5\" disk\n1772442300,,1.5,2097152\n",
	"exports in other units":  header + "1772442000,0.25,1048576\nmemory_mib,time,cpu_millicores\n2,1772442300,1500\n",
	"two exports joined":      header + "1772442000,0.25,1048576,,\n# part two\n" + header + "1772442300,1.5,2097152\n",
}

func TestFilesAsPeopleSaveThemGiveTheSameRows(t *testing.T) {
	want := []Row{row(0, 250, size.Mi), row(5, 1500, 2*size.Mi)}
	for name, content := range savedForms {
		if rows, err := Read(strings.NewReader(content), ""); err != nil || !slices.Equal(rows, want) {
			t.Errorf("%s: %v, %v; want %v", name, rows, err, want)
		}
	}
}

func TestAProblemNamesItsLineAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"\n":                                                  "it is empty",
		header:                                                "no rows under the header on line 1",
		"1772442000,0.25,1048576\n":                           "line 1: there is no header",
		"title\ntime,cpu,memory_bytes\n":                      "line 2: the header has no column cpu_cores",
		"date,time,cpu_cores,memory_bytes":                    "line 1: columns 1 and 2 could both be timestamp",
		"title\n" + clean + "\nTotal,1,2":                     `line 6: timestamp "Total" is not a time`,
		header + "02/03/2026 09:00,1,2":                       `line 2: timestamp "02/03/2026 09:00" is not a time`,
		header + "300,1,2":                                    `line 2: timestamp "300" is not a time`,
		header + "1.77244E+12,1,2":                            "has lost its last digits",
		header + "1772442000,25%,2":                           `line 2: cpu_cores "25%" is not a number`,
		header + "1772442000,-1,2":                            `cpu_cores "-1" is negative`,
		header + "1772442000,1,Inf":                           `memory_bytes "Inf" is more than any container uses`,
		header + "1772442000,0,25,1048576":                    "line 2: it has 4 cells and the header 3",
		clean + `1772442600,"1,250",2`:                        "line 4: cpu_cores \"1,250\" has a ',' where earlier rows have a '.'",
		clean + "1772442600,\"1,2\n":                          "line 4: extraneous or missing",
		clean + "1772442600,\x1b[2J,2":                        `cpu_cores "\x1b[2J" is not a number`,
		gzipped(clean)[:30]:                                   "damaged or cut short",
		header + "1772442000,1,300m":                          `line 2: memory_bytes "300m" is in thousandths of a byte`,
		header + "1772442000,1,300 MB":                        `line 2: memory_bytes "300 MB" could count by 1000 or by 1024`,
		header + `1772442000,1,"2,048Mi"`:                     `line 2: memory_bytes "2,048Mi" could have its "," before a fraction or between thousands`,
		clean + `1772442600,1,"2,048Mi"`:                      `line 4: memory_bytes "2,048Mi" could have its ","`,
		header + `1772442000,"1,500m",1Gi`:                    `line 2: cpu_cores "1,500m" could have its ","`,
		"time;cpu_m;memory_mib\n1772442000;1.500;300":         `line 2: cpu_cores "1.500" could have its "."`,
		header + "1772442000,1,300":                           `line 2: memory_bytes "300" is too little to be bytes`,
		header + "1772442000,1,307200":                        `line 2: memory_bytes "307200" is too little to be bytes`,
		"time,cpu_cores,memory_mib\n1772442000,1,524288000":   "is more than any node has",
		clean + "1772442600,1,300":                            `line 4: memory_bytes "300" is too little to be bytes`,
		header + "1772442000,250,524288000":                   `line 2: cpu_cores "250" is too much to be cores`,
		header + "1772442000,524288000,0.25":                  "the columns are not swapped",
		header + "1772442000,500Mi,250m":                      `cpu_cores "500Mi" is not in a unit of cpu`,
		header + "1772442000,300,0.25":                        `memory_bytes "0.25" is too little to be bytes`,
		header + "1772442000,0x1p2,1Gi":                       "is not a number",
		clean + "#N/A,1,1Gi":                                  `line 4: timestamp "#N/A" is not a time`,
		"cpu_cores,time,memory_bytes\n#DIV/0!,1772442000,1Gi": `line 2: cpu_cores "#DIV/0!" is not a number`,
		"container," + header + "app,1772442000,1,1Gi\nproxy,1772442000,1,1Gi": `line 3: it is of container "proxy", and earlier rows are of "app"`,
		"Namespace," + header + "a,1772442000,1,1Gi\nb,1772442000,1,1Gi":       `line 3: its namespace is "b"`,
		clean + "\r\n\r\r\n\n\rx,1,1":                                          `line 9: timestamp "x"`,
		"PK\x03\x04":                                                           "save the sheet as CSV",
		gzipped(strings.Repeat("\n", 65<<20)):                                  "more than 64 MiB",
	} {
		if _, err := Read(strings.NewReader(content), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %q", content, err, want)
		}
	}
}

func TestRowsJoinTheStepThatEndsAtOrAfterThem(t *testing.T) {
	rows := []Row{row(0, 10, 1), row(1, 100, 7), row(5, 20, 2), row(5, 200, usage.Gap), row(11, int32(usage.Gap), 3)}
	samples, err := Samples(rows, "app", 5*time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	got := [][]int64{samples.Series[0].Values, samples.Series[1].Values}
	if diff := cmp.Diff([][]int64{{10, 150, usage.Gap, usage.Gap}, {1, 7, usage.Gap, 3}}, got); diff != "" || !samples.Range.Time(samples.Range.First).Equal(nine) {
		t.Errorf("the grid is %v, with (-want +got):\n%s", samples.Range, diff)
	}
	if _, err := Samples([]Row{{At: nine.UnixMilli()}, {At: nine.AddDate(20, 0, 0).UnixMilli()}}, "app", 5*time.Minute); err == nil {
		t.Error("twenty years of steps were accepted")
	}
}

func TestUnusualRowsAreRead(t *testing.T) {
	for content, want := range map[string]Row{
		"cpu_cores,time,memory_bytes\n#N/A,1772442000,1Gi\n#0.5,1772442300,1Gi": row(0, int32(usage.Gap), size.Gi),
		header + "1772442000,96,200Gi":                                          row(0, 96_000, 200*size.Gi),
		header + "1772442000,48 cores,300B":                                     row(0, 48_000, 300),
		header + "1772442000,1,1.125Gi":                                         row(0, 1000, 1152*size.Mi),
		header + `1772442000,"2,000,000n",0`:                                    row(0, 2, 0),
	} {
		if rows, err := Read(strings.NewReader(content), ""); err != nil || !slices.Equal(rows, []Row{want}) {
			t.Errorf("%q gives %v, %v; want %v", content, rows, err, want)
		}
	}
}

func TestTheBusiestPodOfTheNamedContainerCounts(t *testing.T) {
	content := "instance,pod,container," + header + `n,a,app,1772441900,2,1Mi
n,b,app,1772441930,0.1,3Mi
n,b,proxy,1772441930,9,9Mi
n,a,app,1772442200,0.2,2Mi
n,b,app,1772442230,0.4,1Mi`
	rows, err := Read(strings.NewReader(content), "app")
	if err != nil {
		t.Fatal(err)
	}
	samples, err := Samples(rows, "app", 5*time.Minute)
	got := [][]int64{samples.Series[0].Values, samples.Series[1].Values}
	if diff := cmp.Diff([][]int64{{2000, 400}, {3 * size.Mi, 2 * size.Mi}}, got); err != nil || diff != "" || Pods(rows) != 2 || Interval(rows) != 5*time.Minute {
		t.Errorf("%d pods with rows %s apart (%v), and (-want +got):\n%s", Pods(rows), Interval(rows), err, diff)
	}
	if _, err := Read(strings.NewReader(content), "web"); err == nil || !strings.Contains(err.Error(), `no row is of container "web"`) {
		t.Errorf("an absent container gives %v", err)
	}
}

func TestARowCoversTheTimeSinceTheLastButNotAnOutage(t *testing.T) {
	rows := []Row{row(0, 1, 1), row(120, 2, 1), row(240, 3, 1), row(540, 4, 1)}
	covered, err := Covered(rows, "app", time.Hour, Interval(rows))
	if want := []int64{1, 2, 2, 3, 3, usage.Gap, usage.Gap, usage.Gap, 4, 4}; err != nil || !slices.Equal(covered.Series[0].Values, want) {
		t.Errorf("got %v (%v), want %v", covered.Series, err, want)
	}
}

// repeated gives one byte for ever, and counts how much was taken.
type repeated struct {
	of    byte
	given int
}

func (r *repeated) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = r.of
	}
	r.given += len(into)
	return len(into), nil
}

func TestAnEndlessRowIsRefusedAtOnce(t *testing.T) {
	for start, filler := range map[string]byte{"": ',', clean: ',', clean + `"`: '\n'} {
		endless := &repeated{of: filler}
		if _, err := Read(io.MultiReader(strings.NewReader(start), endless), ""); err == nil || !strings.HasPrefix(err.Error(), "line ") || endless.given > 2*maxRowBytes {
			t.Errorf("after %q, %d bytes were read: %v", start, endless.given, err)
		}
	}
}

func TestBlankLinesTakeNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows, err := Read(io.MultiReader(strings.NewReader(clean), io.LimitReader(&repeated{of: '\n'}, 8<<20)), "")
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; err != nil || len(rows) != 2 || took > 4<<20 {
		t.Errorf("%d rows took %d bytes (%v)", len(rows), took, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range savedForms {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := Read(strings.NewReader(content), "")
		if err != nil {
			return
		}
		for i, row := range rows {
			if min(int64(row.CPU), row.Memory) < usage.Gap || row.At < earliest.UnixMilli() || row.At >= latest.UnixMilli() || sinceEarlier(rows, i) < 0 {
				t.Fatalf("row %d is %v", i, row)
			}
		}
		if samples, err := Covered(rows, "app", 24*time.Hour, Interval(rows)); err != nil || samples.Range.Time(samples.Range.Last).UnixMilli() < rows[len(rows)-1].At {
			t.Fatalf("the grid %v ends before the last row: %v", samples.Range, err)
		}
	})
}
