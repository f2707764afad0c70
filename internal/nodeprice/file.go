package nodeprice

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
)

// MaxBytes limits a file of prices.
const MaxBytes = 1 << 20

// entry is one price as it is written.
type entry struct {
	line  int
	cells [fields]string
}

// The cells of an entry.
const (
	instanceType = iota
	capacityType
	perHour
	fields
)

// structured matches a line of YAML or JSON.
var structured = regexp.MustCompile(`(?im)\A\s*[\[{]|(^[ \t-]*|\{\s*)["']?(instance[_-]?type|nodes|costPricing|per[_-]?hour)["']? *:`)

// Read reads prices from CSV with a header, or from YAML or JSON. Each error says what to do.
func Read(file io.Reader) (settings.NodePrices, error) {
	limited := &io.LimitedReader{R: file, N: MaxBytes + 1}
	decoded, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	content := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("it is larger than %d MiB; keep only the instance types that you run", MaxBytes>>20)
	case err != nil:
		return nil, err
	case strings.HasPrefix(content, "PK\x03\x04"):
		return nil, errors.New("it is a workbook or a zip archive; save the sheet as CSV")
	case strings.ContainsRune(content, 0):
		return nil, errors.New("it is not text, or is UTF-16 without a byte order mark; save it as UTF-8")
	}
	read := readCSV
	if structured.MatchString(content) {
		read = readYAML
	}
	entries, err := read(content)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, errors.New("it holds no price; give an instanceType and a perHour for each type of node")
	}
	prices, lines := settings.NodePrices{}, map[settings.NodeType]int{}
	for _, e := range entries {
		key, price, err := e.parse()
		if earlier, twice := prices[key]; err == nil && twice && earlier != price {
			err = fmt.Errorf("%s has another price on line %d; keep one, or give each a capacityType", key, lines[key])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", e.line, err)
		}
		prices[key], lines[key] = price, e.line
	}
	return prices, nil
}

func (e entry) parse() (key settings.NodeType, price size.Ratio, err error) {
	for i := range e.cells {
		e.cells[i] = strings.TrimSpace(e.cells[i])
	}
	capacity, known := settings.ParseCapacityType(e.cells[capacityType])
	switch instance := e.cells[instanceType]; {
	case instance == "":
		err = errors.New("the instanceType is missing; give the value of the nodes' label node.kubernetes.io/instance-type")
	case len(validation.IsValidLabelValue(instance)) > 0:
		err = fmt.Errorf("%.70q is no instance type; give the value of the nodes' label node.kubernetes.io/instance-type", instance)
	case !known:
		err = fmt.Errorf("%.70q is no capacityType; write on-demand, spot or reserved, or nothing for any", e.cells[capacityType])
	case e.cells[perHour] == "":
		err = fmt.Errorf("%s has no perHour; give its price, or remove it", instance)
	default:
		price, err = parsePrice(e.cells[perHour])
	}
	return settings.NodeType{InstanceType: strings.ToLower(e.cells[instanceType]), CapacityType: capacity}, price, err
}

// dollars matches a price as it is typed, or as a spreadsheet shows it.
var dollars = regexp.MustCompile(`(?i)^'?(?:US\$|USD|\$)?[\s\pZ]*\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?)[\s\pZ]*(?:USD|\$)?$`)

// parsePrice takes a comma for a decimal point: no price is high enough to group its thousands.
func parsePrice(written string) (size.Ratio, error) {
	match := dollars.FindStringSubmatch(written)
	if match == nil {
		return 0, fmt.Errorf("%.70q is no price; write the dollars for one hour, such as 0.768", written)
	}
	value, err := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64)
	if value = math.Round(value * float64(size.One)); err != nil || value > float64(settings.MaxNodePrice) {
		return 0, fmt.Errorf("%.70q is more than $%s; give the price of one hour, and not of a month", written, settings.MaxNodePrice)
	}
	return size.Ratio(value), nil
}

// fieldNames has what a column or a key may be called, in lower case and with only its letters.
var fieldNames = [fields]*regexp.Regexp{
	instanceType: regexp.MustCompile(`^(instance|instancetype|machinetype|nodetype|vmsize)$`),
	capacityType: regexp.MustCompile(`^(capacity|capacitytype|lifecycle|purchaseoption)$`),
	perHour:      regexp.MustCompile(`^(usd)?((price|cost|dollars)?(usd)?(per)?(hour|hr)|hourly(price|cost|rate)?)(usd)?$`),
}

func fieldOf(name string) (field int, known bool) {
	letters := strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	for field, pattern := range fieldNames {
		if pattern.MatchString(letters) && !strings.ContainsAny(name, "€£¥") {
			return field, true
		}
	}
	return 0, false
}
