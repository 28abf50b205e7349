package compute

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Windows and minimal container images have no time zone database.

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

const (
	scriptFileName = "script"
	maxOutputBytes = 256 << 10
	maxCallDepth   = 5000
)

// globalsSource defines the globals of a script, and evaluates to the function that formats a value.
//
//go:embed globals.js
var globalsSource string

// localeSource implements English date and number formatting, which goja lacks.
//
//go:embed locale.js
var localeSource string

var errOutputLimit = fmt.Errorf("the output exceeds the limit of %d KiB; print a summary instead", maxOutputBytes>>10)

// interpreter evaluates one script. Its only connections to the host are the functions that newInterpreter defines.
type interpreter struct {
	vm          *goja.Runtime
	formatValue goja.Callable
	output      strings.Builder
	// columns are those of the last table that the script parsed.
	columns []string
}

// evaluateScript returns what code printed, followed by its value.
func evaluateScript(code string, inputs Inputs) (string, error) {
	parsed, err := parseScript(code)
	if err != nil {
		return "", err
	}
	i, err := newInterpreter(inputs)
	if err != nil {
		return "", err
	}
	err = i.run(parsed)
	output := removeFloatNoise(strings.TrimRight(i.output.String(), "\n"))
	switch {
	case errors.Is(err, errOutputLimit):
		return "", errOutputLimit
	case err != nil:
		return "", errors.New(strings.TrimSpace(output + "\n" + describeError(err) + i.describeColumns()))
	case i.output.Len() == 0:
		return "", errors.New("the script produced no value; end it with an expression, or call console.log" + i.describeColumns())
	case regexp.MustCompile(`\bNaN\b`).MatchString(output) && len(output) < 200:
		return "", errors.New(output + "\nNaN means that a value was missing or was not a number" + i.describeColumns())
	}
	return output + listWarnings(code, output), nil
}

func newInterpreter(inputs Inputs) (*interpreter, error) {
	i := &interpreter{vm: goja.New()}
	i.vm.SetMaxCallStackSize(maxCallDepth)
	i.vm.SetParserOptions(parser.WithDisableSourceMaps)
	host := map[string]any{
		"writeLine":      i.writeLine,
		"readResult":     inputs.readResult,
		"readAttachment": inputs.readAttachment,
		"parseTable":     func(text, sheetName string) (goja.Value, error) { return i.convertRows(parseTable(text, sheetName)) },
		"queryTables":    func(query string) (goja.Value, error) { return i.convertRows(inputs.queryTables(query)) },
		"getZoneOffset":  getZoneOffset,
	}
	if _, err := i.callModule(localeSource, host); err != nil {
		return nil, err
	}
	formatValue, err := i.callModule(globalsSource, host)
	i.formatValue, _ = goja.AssertFunction(formatValue)
	return i, err
}

// callModule evaluates source, which is a function expression, and calls it with host.
func (i *interpreter) callModule(source string, host map[string]any) (goja.Value, error) {
	value, err := i.vm.RunString(source)
	if err != nil {
		return nil, err
	}
	module, _ := goja.AssertFunction(value)
	return module(goja.Undefined(), i.vm.ToValue(host))
}

func (i *interpreter) run(parsed script) error {
	program, err := goja.CompileAST(parsed.program, false)
	if err != nil {
		return err
	}
	value, err := i.vm.RunProgram(program)
	if err != nil {
		return err
	}
	if parsed.lastVariable != "" && i.output.Len() == 0 {
		value = i.vm.Get(parsed.lastVariable)
	}
	value, err = unwrapPromise(value)
	if _, isFunction := goja.AssertFunction(value); err != nil || isFunction || value == nil || goja.IsUndefined(value) {
		return err
	}
	text, err := i.formatValue(goja.Undefined(), value)
	if err != nil {
		return err
	}
	i.writeLine(text.String())
	if i.output.Len() > maxOutputBytes {
		return errOutputLimit
	}
	return nil
}

// promiseError is the reason of a rejected promise.
type promiseError struct{ reason goja.Value }

func (e promiseError) Error() string { return e.reason.String() }

func unwrapPromise(value goja.Value) (goja.Value, error) {
	object, isObject := value.(*goja.Object)
	if !isObject || object.ExportType() != reflect.TypeFor[*goja.Promise]() {
		return value, nil
	}
	promise, _ := object.Export().(*goja.Promise)
	if promise.State() == goja.PromiseStateRejected {
		return nil, promiseError{promise.Result()}
	}
	return promise.Result(), nil
}

func (i *interpreter) writeLine(text string) {
	i.output.WriteString(text + "\n")
	if i.output.Len() > maxOutputBytes {
		i.vm.Interrupt(errOutputLimit)
	}
}

// convertRows returns the rows of parsed as JavaScript objects, or err if it is not nil.
func (i *interpreter) convertRows(parsed table, err error) (goja.Value, error) {
	if err != nil {
		return nil, err
	}
	i.columns = parsed.columns
	rows := make([]any, len(parsed.rows))
	for rowIndex, cells := range parsed.rows {
		row := i.vm.NewObject()
		for columnIndex, name := range parsed.columns {
			err := row.DefineDataProperty(name, i.vm.ToValue(cells[columnIndex]), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
			if err != nil {
				return nil, err
			}
		}
		rows[rowIndex] = row
	}
	return i.vm.NewArray(rows...), nil
}

func (i *interpreter) describeColumns() string {
	if i.columns == nil {
		return ""
	}
	return fmt.Sprintf(". The rows are objects with the keys %.500s", fmt.Sprintf("%q", i.columns))
}

// describeError returns the message of a JavaScript exception and its line number, without a stack trace.
func describeError(err error) string {
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return fmt.Sprintf("RangeError: more than %d nested function calls", maxCallDepth)
	}
	exception, ok := errors.AsType[*goja.Exception](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "GoError: ")
	}
	message := strings.TrimPrefix(exception.Value().String(), "GoError: ")
	for _, frame := range exception.Stack() {
		if frame.SrcName() == scriptFileName {
			return fmt.Sprintf("%.2000s (line %d)", message, frame.Position().Line)
		}
	}
	return message
}

// getZoneOffset returns the UTC offset of an IANA time zone at a Unix time, both in milliseconds.
func getZoneOffset(zoneName string, unixMilliseconds int64) (int, error) {
	location, err := time.LoadLocation(zoneName)
	if err != nil {
		return 0, fmt.Errorf("RangeError: unknown time zone %q; use an IANA name such as Asia/Tokyo", zoneName)
	}
	_, offsetSeconds := time.UnixMilli(unixMilliseconds).In(location).Zone()
	return offsetSeconds * 1000, nil
}
