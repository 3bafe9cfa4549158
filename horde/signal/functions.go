package signal

import (
	"maps"
	"math"
	"slices"
)

type evaluator = func(*Inputs) float64

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// spellings gives the canonical form of each operator that has two.
var spellings = map[string]string{"&&": "and", "||": "or", "**": "^"}

// operator returns nil if op is not defined on numbers.
func operator(op string, x, y evaluator) evaluator {
	switch op {
	case "+":
		return func(in *Inputs) float64 { return x(in) + y(in) }
	case "-":
		return func(in *Inputs) float64 { return x(in) - y(in) }
	case "*":
		return func(in *Inputs) float64 { return x(in) * y(in) }
	case "/":
		return func(in *Inputs) float64 { return x(in) / y(in) }
	case "%":
		return func(in *Inputs) float64 { return math.Mod(x(in), y(in)) }
	case "^":
		return func(in *Inputs) float64 { return math.Pow(x(in), y(in)) }
	case "==":
		return func(in *Inputs) float64 { return truth(x(in) == y(in)) }
	case "!=":
		return func(in *Inputs) float64 { return truth(x(in) != y(in)) }
	case "<":
		return func(in *Inputs) float64 { return truth(x(in) < y(in)) }
	case "<=":
		return func(in *Inputs) float64 { return truth(x(in) <= y(in)) }
	case ">":
		return func(in *Inputs) float64 { return truth(x(in) > y(in)) }
	case ">=":
		return func(in *Inputs) float64 { return truth(x(in) >= y(in)) }
	case "and":
		return func(in *Inputs) float64 { return truth(x(in) != 0 && y(in) != 0) }
	case "or":
		return func(in *Inputs) float64 { return truth(x(in) != 0 || y(in) != 0) }
	}
	return nil
}

type function struct {
	usage     string
	arguments int
	variadic  bool // more arguments may follow
	build     func(arguments []evaluator) evaluator
}

var functions = map[string]function{
	"abs":   ofOne(math.Abs),
	"sign":  ofOne(func(x float64) float64 { return truth(x > 0) - truth(x < 0) }),
	"floor": ofOne(math.Floor),
	"ceil":  ofOne(math.Ceil),
	"round": ofOne(math.Round),
	"sqrt":  ofOne(math.Sqrt),
	"exp":   ofOne(math.Exp),
	"log":   ofOne(math.Log),
	"sin":   ofOne(math.Sin),
	"cos":   ofOne(math.Cos),
	"tanh":  ofOne(math.Tanh),
	"atan2": {"(y, x)", 2, false, fold(math.Atan2)},
	"bit":   {"(x, n)", 2, false, fold(bit)},
	"hypot": {"(x, y, …)", 2, true, fold(math.Hypot)},
	"min":   {"(x, y, …)", 2, true, fold(func(x, y float64) float64 { return min(x, y) })},
	"max":   {"(x, y, …)", 2, true, fold(func(x, y float64) float64 { return max(x, y) })},
	"clamp": {"(x, low, high)", 3, false, func(arguments []evaluator) evaluator {
		x, low, high := arguments[0], arguments[1], arguments[2]
		return func(in *Inputs) float64 { return min(max(x(in), low(in)), high(in)) }
	}},
}

var functionNames = append(slices.Sorted(maps.Keys(functions)), "sensor", "prediction", "warning")

func ofOne(f func(float64) float64) function {
	return function{"(x)", 1, false, func(arguments []evaluator) evaluator {
		x := arguments[0]
		return func(in *Inputs) float64 { return f(x(in)) }
	}}
}

func fold(f func(x, y float64) float64) func([]evaluator) evaluator {
	return func(arguments []evaluator) evaluator {
		return func(in *Inputs) float64 {
			result := arguments[0](in)
			for _, x := range arguments[1:] {
				result = f(result, x(in))
			}
			return result
		}
	}
}

// maxBit is the highest bit that a float64 holds exactly.
const maxBit = 52

// bit returns bit n of x's whole part in two's complement, or NaN where there is no such bit.
func bit(x, n float64) float64 {
	if math.Abs(x) < 1<<63 && n >= 0 && n <= maxBit {
		return float64(int64(x) >> uint(n) & 1)
	}
	return math.NaN()
}
