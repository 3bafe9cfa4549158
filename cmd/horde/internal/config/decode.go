package config

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/horde/horde/horde/question"
	"github.com/horde/horde/internal/suggest"
)

// A decoder fills structs from YAML nodes by their yaml tags. Unlike the YAML package's own, it
// words its errors for people, takes one value where a list may stand, and refuses NaN.
// Fields that the file leaves out keep their values, which is how defaults are set.
type decoder struct {
	spent int // about the size of the text so far with its aliases written out
}

// A nodeDecoder is a type that can be written in more than one way.
type nodeDecoder interface {
	decodeNode(d *decoder, node *yaml.Node, key string) error
}

const maxMergeDepth = 16

func wrong(node *yaml.Node, key, format string, args ...any) error {
	return &Error{Line: node.Line, Key: key, Err: fmt.Errorf(format, args...)}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// describe says what was found where something else was wanted.
func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case node.Kind == yaml.MappingNode:
		return "keys and values"
	case isNull(node):
		return "nothing"
	}
	return fmt.Sprintf("%.80q", node.Value)
}

// visit follows an alias, and counts the node against the limit that stops aliases multiplying.
func (d *decoder) visit(node *yaml.Node, key string) (*yaml.Node, error) {
	target := resolved(node)
	if d.spent += 1 + len(target.Value); d.spent > MaxFileSize {
		return nil, wrong(node, key, "with its aliases written out, the config is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	// YAML takes a leading ! for a tag and drops it, which would turn "! bump" into its opposite.
	if target.Tag == "!" || target.Style&yaml.TaggedStyle != 0 && target.Tag != "!!str" {
		return nil, wrong(node, key, "a value that starts with ! must be in quotes")
	}
	return target, nil
}

// into decodes node into what target points to.
func into[T any](d *decoder, node *yaml.Node, key string, target *T) error {
	return d.decode(node, key, reflect.ValueOf(target).Elem())
}

func (d *decoder) decode(node *yaml.Node, key string, out reflect.Value) error {
	node, err := d.visit(node, key)
	if err != nil {
		return err
	}
	switch custom := out.Addr().Interface().(type) {
	case nodeDecoder:
		return custom.decodeNode(d, node, key)
	case *question.Target:
		return d.decodeTarget(node, key, custom)
	case encoding.TextUnmarshaler:
		return decodeScalar(node, key, out)
	}
	switch out.Kind() {
	case reflect.Pointer:
		if out.IsNil() {
			out.Set(reflect.New(out.Type().Elem()))
		}
		return d.decode(node, key, out.Elem())
	case reflect.Struct:
		return d.decodeStruct(node, key, out)
	case reflect.Map:
		return d.decodeMap(node, key, out)
	case reflect.Slice:
		return d.decodeList(node, key, out)
	}
	return decodeScalar(node, key, out)
}

type entry struct{ name, value *yaml.Node }

// entries returns a mapping's entries in order, followed by those that << merges in.
func (d *decoder) entries(node *yaml.Node, key string, depth int) ([]entry, error) {
	switch {
	case isNull(node):
		return nil, nil
	case node.Kind != yaml.MappingNode:
		return nil, wrong(node, key, "expected keys and values, as in {key: value}, but found %s", describe(node))
	case depth > maxMergeDepth:
		return nil, wrong(node, key, "<< is nested more than %d deep", maxMergeDepth)
	}
	var all []entry
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, err := d.visit(pair[0], key)
		switch {
		case err != nil:
			return nil, err
		case name.Kind != yaml.ScalarNode:
			return nil, wrong(name, key, "a key must be a name, not %s; put it in quotes", describe(name))
		case lines[name.Value] > 0:
			return nil, wrong(pair[0], key, "%.80q is given twice; the first is on line %d", name.Value, lines[name.Value])
		case name.ShortTag() == "!!merge":
			merged = listed(resolved(pair[1]))
		default:
			all = append(all, entry{name, pair[1]})
		}
		lines[name.Value] = name.Line
	}
	for _, source := range merged {
		source, err := d.visit(source, key)
		if err != nil {
			return nil, err
		}
		inherited, err := d.entries(source, key, depth+1)
		if err != nil {
			return nil, err
		}
		for _, e := range inherited {
			if lines[e.name.Value] == 0 {
				all, lines[e.name.Value] = append(all, e), e.name.Line
			}
		}
	}
	return all, nil
}

// listed returns a list's items, taking anything else as a list of one.
func listed(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// keysOf returns a struct's keys and the fields that they fill.
func keysOf(out reflect.Value) (names []string, fields []reflect.Value) {
	for field, value := range out.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			innerNames, innerFields := keysOf(value)
			names, fields = append(names, innerNames...), append(fields, innerFields...)
		case name != "" && name != "-":
			names, fields = append(names, name), append(fields, value)
		}
	}
	return names, fields
}

func (d *decoder) decodeStruct(node *yaml.Node, key string, out reflect.Value) error {
	entries, err := d.entries(node, key, 0)
	if err != nil {
		return err
	}
	names, fields := keysOf(out)
	for _, e := range entries {
		i := slices.Index(names, e.name.Value)
		if i < 0 {
			return wrong(e.name, key, "%w", unknownKey(e.name.Value, names))
		}
		if err := d.decode(e.value, child(key, names[i]), fields[i]); err != nil {
			return err
		}
	}
	return nil
}

func unknownKey(name string, valid []string) error {
	switch before, _, found := strings.Cut(name, ":"); {
	case strings.ContainsRune(name, '\u00a0'):
		return fmt.Errorf("%.80q has a no-break space in it; use plain spaces", name)
	case found && slices.Contains(valid, before):
		return fmt.Errorf("%.80q needs a space after the colon", name)
	case name != "" && strings.Trim(name, "0123456789") == "":
		return fmt.Errorf("unknown key %.80q; write a decimal with a point, and a list in [ ]", name)
	}
	return suggest.Unknown("key", name, valid)
}

func (d *decoder) decodeMap(node *yaml.Node, key string, out reflect.Value) error {
	entries, err := d.entries(node, key, 0)
	if err != nil {
		return err
	}
	out.Set(reflect.MakeMap(out.Type()))
	for _, e := range entries {
		value := reflect.New(out.Type().Elem()).Elem()
		if err := d.decode(e.value, child(key, e.name.Value), value); err != nil {
			return err
		}
		out.SetMapIndex(reflect.ValueOf(e.name.Value), value)
	}
	return nil
}

// decodeList leaves an empty list non-nil, so that it can be told from one left out.
func (d *decoder) decodeList(node *yaml.Node, key string, out reflect.Value) error {
	items := listed(node)
	if isNull(node) {
		items = nil
	}
	out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	for i, each := range items {
		if node.Style&yaml.FlowStyle != 0 && each.Style == 0 && strings.Count(each.Value, "(") > strings.Count(each.Value, ")") && i+1 < len(items) {
			return wrong(each, key, "%.80q ends at a comma; within [ ], put an expression that has commas in quotes", each.Value)
		}
		if err := d.decode(each, item(key, i), out.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(node *yaml.Node, key string, out reflect.Value) error {
	if isNull(node) {
		return wrong(node, key, "the value is missing")
	}
	if node.Kind != yaml.ScalarNode {
		return wrong(node, key, "expected one value, but found %s", describe(node))
	}
	if custom, ok := out.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err := custom.UnmarshalText([]byte(node.Value)); err != nil {
			return wrong(node, key, "%w", err)
		}
		return nil
	}
	wanted := setScalar(node.Value, out)
	switch {
	case wanted == "":
		return nil
	case strings.Contains(node.Value, ","):
		return wrong(node, key, "expected %s, but found %s; write a decimal with a point, and a list in [ ]", wanted, describe(node))
	}
	return wrong(node, key, "expected %s, but found %s", wanted, describe(node))
}

// setScalar sets out from text, or says what the text should have been.
func setScalar(text string, out reflect.Value) (wanted string) {
	switch {
	case out.Kind() == reflect.String:
		out.SetString(text)
	case out.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || duration < 0 {
			return "a time with its unit, such as 20ms, 1.5s or 5m"
		}
		out.SetInt(int64(duration))
	case out.Kind() == reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(text))
		if i < 0 {
			return "true or false"
		}
		out.SetBool(i%2 == 1)
	default:
		return setNumber(text, out)
	}
	return ""
}

func setNumber(text string, out reflect.Value) (wanted string) {
	number, err := strconv.ParseFloat(text, 64)
	if whole, wholeErr := strconv.ParseInt(text, 0, 64); err != nil && wholeErr == nil {
		number, err = float64(whole), nil // hexadecimal or binary
	}
	const exact = 1 << 53
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return "a finite number"
	case out.CanFloat():
		out.SetFloat(number)
	case number != math.Trunc(number):
		return "a whole number"
	case out.CanUint() && number < 0:
		return "a whole number that is not negative"
	case out.CanUint() && number <= exact && !out.OverflowUint(uint64(number)):
		out.SetUint(uint64(number))
	case out.CanInt() && math.Abs(number) <= exact && !out.OverflowInt(int64(number)):
		out.SetInt(int64(number))
	default:
		return "a smaller number"
	}
	return ""
}
