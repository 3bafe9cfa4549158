package signal

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/horde/horde/internal/suggest"
)

// A compiler turns one parse tree into closures.
type compiler struct {
	*Scope
	depth int
	// The parser shares b between the halves of a < b < c, so a short source can stand for
	// an exponentially large tree.
	visited int
}

func (s *Scope) parse(source string) (*Expr, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, s.explain(source, syntaxError(source, err))
	}
	e, err := (&compiler{Scope: s}).compile(tree.Node)
	if err != nil {
		return nil, s.explain(source, err)
	}
	return e, nil
}

func syntaxError(source string, err error) error {
	var syntax *file.Error
	switch {
	case !errors.As(err, &syntax):
		return err
	case strings.HasSuffix(syntax.Message, "EOF"):
		return fmt.Errorf("%.80q is unfinished", source)
	case syntax.Message == `unexpected token Operator("=")`:
		return fmt.Errorf("%.80q has =; compare with ==", source)
	}
	rest := []rune(source)
	rest = rest[min(max(syntax.From, 0), len(rest)):]
	if len(rest) == 0 || !strings.HasPrefix(syntax.Message, "unexpected token") {
		return fmt.Errorf("cannot read %.80q: %.200s", source, syntax.Message)
	}
	return fmt.Errorf("cannot read %.80q: unexpected %.20q", source, string(rest))
}

// explain adds advice where a sensor's unusual name is the likely cause of err.
func (s *Scope) explain(source string, err error) error {
	var unusual []string
	for _, name := range s.names {
		if isIdentifier(name) {
			continue
		}
		if len(name) > 1 && strings.Contains(source, name) && !strings.Contains(source, strconv.Quote(name)) {
			return fmt.Errorf("%w (within an expression, write %s)", err, Quote(name))
		}
		unusual = append(unusual, name)
	}
	if nearest, ok := suggest.Nearest(source, unusual); ok && !strings.HasSuffix(err.Error(), "?") {
		return fmt.Errorf("%w; did you mean %q?", err, nearest)
	}
	return err
}

func (c *compiler) compile(node ast.Node) (*Expr, error) {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > MaxDepth {
		return nil, fmt.Errorf("the expression is nested more than %d deep", MaxDepth)
	}
	if c.visited++; c.visited > MaxLength {
		return nil, fmt.Errorf("the expression has more than %d parts", MaxLength)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return constant(float64(n.Value)), nil
	case *ast.FloatNode:
		return constant(n.Value), nil
	case *ast.BoolNode:
		return constant(truth(n.Value)), nil
	case *ast.IdentifierNode, *ast.MemberNode:
		return c.name(node)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(path(n.Callee), n.Arguments)
	case *ast.StringNode:
		return nil, fmt.Errorf(`%.80q is text, which belongs only in action == "…", sensor("…") or prediction("…")`, n.Value)
	}
	return nil, errors.New("only numbers, sensors, operators and functions can be used in an expression")
}

func (c *compiler) compileAll(nodes ...ast.Node) ([]*Expr, error) {
	all := make([]*Expr, len(nodes))
	for i, node := range nodes {
		var err error
		if all[i], err = c.compile(node); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// path puts names such as imu.x and range[2] back together. It is empty for anything else.
func path(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.MemberNode:
		parent := path(n.Node)
		if field, ok := n.Property.(*ast.StringNode); ok && parent != "" {
			return parent + "." + field.Value
		}
		if index, ok := n.Property.(*ast.IntegerNode); ok && parent != "" {
			return parent + "[" + strconv.Itoa(index.Value) + "]"
		}
	}
	return ""
}

func (c *compiler) name(node ast.Node) (*Expr, error) {
	name := path(node)
	if i, ok := c.index[name]; ok {
		return c.reading(i), nil
	}
	switch {
	case name == "":
		return nil, errors.New("a dot or square bracket can only be part of a sensor's name")
	case name == "action":
		return c.actionPosition(c.actions)
	case name == "pi":
		return constant(math.Pi), nil
	case slices.Contains(c.actions, name):
		return nil, fmt.Errorf("%q is an action, not a sensor; write action == %q", name, name)
	}
	return nil, suggest.Unknown("sensor", name, c.names)
}

func (c *compiler) unary(n *ast.UnaryNode) (*Expr, error) {
	e, err := c.compile(n.Node)
	if err != nil || n.Operator == "+" {
		return e, err
	}
	x := e.eval
	if n.Operator == "-" {
		return combine(formOperation, "-"+e.operand(), func(in *Inputs) float64 { return -x(in) }, e)
	}
	// The parser reads "not a * b" as "not (a * b)", which few people mean.
	if product, ok := n.Node.(*ast.BinaryNode); ok && slices.Contains([]string{"*", "/", "%"}, product.Operator) {
		return nil, fmt.Errorf(`"not a %s b" is ambiguous; write (not a) %[1]s b, or a %[1]s b == 0`, product.Operator)
	}
	return combine(formOperation, "not "+e.operand(), func(in *Inputs) float64 { return truth(x(in) == 0) }, e)
}

func (c *compiler) binary(n *ast.BinaryNode) (*Expr, error) {
	op := n.Operator
	if spelling, ok := spellings[op]; ok {
		op = spelling
	}
	if names, ok := comparedActions(n); ok {
		return c.actionTest(names, op == "!=")
	}
	// The parser reads "not a > b" as "(not a) > b".
	if left, ok := n.Left.(*ast.UnaryNode); ok && (left.Operator == "not" || left.Operator == "!") && strings.ContainsAny(op, "<=>") {
		return nil, fmt.Errorf(`"not a %s b" is ambiguous; write not (a %[1]s b)`, op)
	}
	if op == "in" {
		return nil, errors.New(`"in" is only for actions: action in ["left", "right"]`)
	}
	sides, err := c.compileAll(n.Left, n.Right)
	if err != nil {
		return nil, err
	}
	eval := operator(op, sides[0].eval, sides[1].eval)
	if eval == nil {
		return nil, fmt.Errorf("the operator %q does not apply to numbers", op)
	}
	e, err := combine(formOperation, sides[0].operand()+" "+op+" "+sides[1].operand(), eval, sides...)
	if err != nil {
		return nil, err
	}
	right, _ := sides[1].Constant()
	divides := (op == "/" || op == "%") && right == 0
	roots := op == "^" && (right < 1 || right != math.Trunc(right))
	e.partial = e.partial || divides || roots
	return e, nil
}

func (c *compiler) conditional(n *ast.ConditionalNode) (*Expr, error) {
	parts, err := c.compileAll(n.Cond, n.Exp1, n.Exp2)
	if err != nil {
		return nil, err
	}
	condition, yes, no := parts[0].eval, parts[1].eval, parts[2].eval
	text := parts[0].operand() + " ? " + parts[1].operand() + " : " + parts[2].operand()
	return combine(formOperation, text, func(in *Inputs) float64 {
		if condition(in) != 0 {
			return yes(in)
		}
		return no(in)
	}, parts...)
}

func (c *compiler) call(name string, arguments []ast.Node) (*Expr, error) {
	if name == "sensor" || name == "prediction" || name == "warning" || name == "action" {
		return c.lookUp(name, arguments)
	}
	f, ok := functions[name]
	if !ok {
		return nil, suggest.Unknown("function", name, functionNames)
	}
	if n := len(arguments); n < f.arguments || n > f.arguments && !f.variadic {
		return nil, fmt.Errorf("wrong number of arguments; write %s%s", name, f.usage)
	}
	parts, err := c.compileAll(arguments...)
	if err != nil {
		return nil, err
	}
	if name == "bit" {
		if n, ok := parts[1].Constant(); ok && (n < 0 || n > maxBit || n != math.Trunc(n)) {
			return nil, fmt.Errorf("bit(x, n) needs a whole n from 0 to %d, not %g", maxBit, n)
		}
	}
	texts, evals := make([]string, len(parts)), make([]evaluator, len(parts))
	for i, part := range parts {
		texts[i], evals[i] = part.text, part.eval
	}
	e, err := combine(formCall, name+"("+strings.Join(texts, ", ")+")", f.build(evals), parts...)
	if err != nil {
		return nil, err
	}
	e.partial = e.partial || name == "sqrt" || name == "log" || name == "exp"
	return e, nil
}

// lookUp compiles the functions whose arguments are names.
func (c *compiler) lookUp(function string, arguments []ast.Node) (*Expr, error) {
	names, ok := literals(arguments...)
	switch {
	case ok && function == "action":
		return c.actionPosition(names)
	case !ok || len(names) != 1:
		return nil, fmt.Errorf(`%s takes a name in quotes: %[1]s("name")`, function)
	case function == "prediction":
		return c.prediction(names[0])
	case function == "warning":
		return c.readWarning(names[0])
	}
	i, ok := c.index[names[0]]
	if !ok {
		return nil, suggest.Unknown("sensor", names[0], c.names)
	}
	return c.reading(i), nil
}

// literals returns the nodes' values if there are some and all are quoted text.
func literals(nodes ...ast.Node) ([]string, bool) {
	values := make([]string, len(nodes))
	for i, node := range nodes {
		literal, ok := node.(*ast.StringNode)
		if !ok {
			return nil, false
		}
		values[i] = literal.Value
	}
	return values, len(values) > 0
}

// combine makes an expression of parts, and works out its value at once if they are all constant.
func combine(f form, text string, eval evaluator, parts ...*Expr) (*Expr, error) {
	e := &Expr{eval: eval, text: text, form: f}
	varies := false
	for _, part := range parts {
		varies = varies || part.form != formConstant
		e.partial = e.partial || part.partial
		e.sensors = append(e.sensors, part.sensors...)
		e.predictions = append(e.predictions, part.predictions...)
	}
	if !varies {
		value := eval(nil)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("%.80s is not a finite number", text)
		}
		return constant(value), nil
	}
	slices.Sort(e.sensors)
	slices.Sort(e.predictions)
	e.sensors, e.predictions = slices.Compact(e.sensors), slices.Compact(e.predictions)
	return e, nil
}
