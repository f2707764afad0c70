package nodeprice

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// readYAML takes a list of prices, alone or where an AttuneDefaults has it.
func readYAML(content string) (entries []entry, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s; correct the YAML or JSON", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		list, err := listIn(document.Content[0])
		if err != nil {
			return nil, err
		}
		for _, item := range list {
			e, err := entryIn(resolved(item))
			if err != nil {
				return nil, err
			}
			entries = append(entries, e)
		}
	}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func listIn(node *yaml.Node) ([]*yaml.Node, error) {
	for _, key := range []string{"spec", "costPricing", "nodes"} {
		var inner *yaml.Node
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == key && inner != nil {
				return nil, fmt.Errorf("line %d: %s is given twice; join the two", node.Content[i].Line, key)
			} else if node.Content[i].Value == key {
				inner = resolved(node.Content[i+1])
			}
		}
		if inner != nil {
			node = inner
		}
	}
	if node.Kind != yaml.SequenceNode && node.Tag != yaml.NodeTagNull {
		return nil, fmt.Errorf("line %d: there is no list of prices; write one, alone or under nodes or costPricing.nodes", node.Line)
	}
	return node.Content, nil
}

func entryIn(item *yaml.Node) (entry, error) {
	e := entry{line: item.Line}
	if item.Kind != yaml.MappingNode {
		return e, fmt.Errorf("line %d: the item has no keys; write {instanceType: m6i.4xlarge, perHour: 0.768}", item.Line)
	}
	var seen [fields]bool
	for i := 0; i+1 < len(item.Content); i += 2 {
		key, value := item.Content[i], resolved(item.Content[i+1])
		switch field, known := fieldOf(key.Value); {
		case !known:
			return e, fmt.Errorf("line %d: a price has no key %.70q; its keys are instanceType, capacityType and perHour", key.Line, key.Value)
		case seen[field]:
			return e, fmt.Errorf("line %d: %.70q is given twice; start each price with a dash", key.Line, key.Value)
		case value.Kind != yaml.ScalarNode:
			return e, fmt.Errorf("line %d: %.70q has a list or keys; give it one value", key.Line, key.Value)
		default:
			if seen[field] = true; value.Tag != yaml.NodeTagNull {
				e.cells[field] = value.Value
			}
		}
	}
	return e, nil
}
