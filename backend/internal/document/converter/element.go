package converter

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"studio/internal/textfile"
)

// maxElementDepth limits the nesting depth of XML elements, and so the recursion depth of a traversal.
const maxElementDepth = 1000

// element is an XML element, named without its namespace. Its methods accept a nil receiver, so that lookups can be chained.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       string
}

// elementHandlers maps the name of an element to the function that consumes it.
type elementHandlers map[string]func(*element) error

func parseXML(data []byte) (*element, error) {
	text, _ := textfile.DecodeAny(data, "")
	return streamXML(strings.NewReader(text), nil)
}

// streamXML parses UTF-8 input and returns its root. An element that has a handler is passed to it when complete, and is omitted from the
// tree, so that memory does not grow with the number of such elements.
func streamXML(reader io.Reader, handlers elementHandlers) (*element, error) {
	decoder := xml.NewDecoder(reader)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	stack := []*element{{}}
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return nil, fmt.Errorf("invalid XML: %w", err)
		}
		current := stack[len(stack)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(stack) > maxElementDepth {
				return nil, errors.New("XML elements are nested too deeply")
			}
			stack = append(stack, &element{name: token.Name.Local, attributes: token.Attr})
		case xml.CharData:
			if len(current.children) == 0 {
				current.text += string(token)
			}
		case xml.EndElement:
			if len(stack) <= 2 {
				return current, nil
			}
			stack = stack[:len(stack)-1]
			if err := stack[len(stack)-1].addChild(current, handlers[current.name]); err != nil {
				return nil, err
			}
		}
	}
}

// addChild appends child to e, or passes it to handle if that is not nil.
func (e *element) addChild(child *element, handle func(*element) error) error {
	if handle == nil {
		e.children = append(e.children, child)
		return nil
	}
	e.text = "" // The indentation between consumed children would otherwise accumulate.
	return handle(child)
}

// getChild follows a path of child names, and returns nil if one is missing.
func (e *element) getChild(names ...string) *element {
	if e == nil || len(names) == 0 {
		return e
	}
	for _, child := range e.children {
		if child.name == names[0] {
			return child.getChild(names[1:]...)
		}
	}
	return nil
}

// findDescendants returns the descendants with the given name, except those nested in another match.
func (e *element) findDescendants(name string) []*element { return e.appendMatches(nil, name) }

func (e *element) appendMatches(matches []*element, name string) []*element {
	if e == nil {
		return matches
	}
	for _, child := range e.children {
		switch child.name {
		case name:
			matches = append(matches, child)
		case "Fallback": // A Fallback element duplicates the preceding Choice element for older programs.
		default:
			matches = child.appendMatches(matches, name)
		}
	}
	return matches
}

func (e *element) getText() string {
	if e == nil {
		return ""
	}
	return e.text
}

func (e *element) getAttribute(name string) string {
	if e == nil {
		return ""
	}
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// getRelationshipID returns the id attribute that has a namespace prefix.
func (e *element) getRelationshipID() string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == "id" && attribute.Name.Space != "" {
			return attribute.Value
		}
	}
	return ""
}

// getValAttribute returns the val attribute of the child at the given path.
func (e *element) getValAttribute(names ...string) string {
	return e.getChild(names...).getAttribute("val")
}

// parseInteger parses a decimal integer, and returns 0 for invalid input.
func parseInteger(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}
