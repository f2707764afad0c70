package command

import (
	"strconv"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/report"
)

// sheet has a row for each container, in plain numbers. A workload's money
// stands on its first row only, so that a column can be summed.
func (v *scanView) sheet() [][]string {
	rows := [][]string{strings.Fields(`namespace kind workload container pods
		cpu_request_millicores cpu_p95_millicores cpu_target_millicores cpu_limit_millicores cpu_confidence
		memory_request_bytes memory_peak_bytes memory_target_bytes memory_limit_bytes memory_confidence
		monthly_waste_dollars risks notes`)}
	number := func(value int64, known bool) string {
		if !known {
			return ""
		}
		return strconv.FormatInt(value, 10)
	}
	for i := range v.Workloads {
		w := &v.Workloads[i]
		for n, c := range containerRows(w) {
			row := []string{w.Namespace, string(w.Kind), w.Name, c.Name, number(int64(w.Pods), true)}
			for _, r := range size.Resources {
				request, target, limit, confidence := c.Current.Request(r), targetOf(&c, r), c.Current.Limit(r), ""
				if target > 0 {
					confidence = size.Ratio(c.Confidence[r]).String()
				}
				row = append(row, number(request, request > 0), number(typicalUsage(w, c.Name, r)),
					number(target, target > 0), number(limit, limit > 0), confidence)
			}
			var waste, notes string
			if n == 0 && report.Recommended(w) {
				waste = strings.NewReplacer("$", "", ",", "").Replace(text.Dollars(report.Net(w.Waste)))
			}
			if n == 0 {
				notes = strings.Join(scanCaveats(w, true), " | ")
			}
			var risks []string
			for _, risk := range w.Risks {
				if risk.Container == c.Name {
					risks = append(risks, string(risk.Reason))
				}
			}
			rows = append(rows, append(row, waste, strings.Join(risks, " "), notes))
		}
	}
	return rows
}
