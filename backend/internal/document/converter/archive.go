package converter

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxEntryBytes limits the uncompressed size of an entry. The ZIP reader fails if an entry exceeds its declared size.
const maxEntryBytes = 768 << 20

var errEntryTooLarge = errors.New("a part of it is over the limit of 768 MiB when uncompressed")

// archive is the ZIP container of an Office or EPUB file.
type archive struct {
	*zip.Reader
	// entries also has each name in lowercase, because the part names of an Office file are case-insensitive.
	entries map[string]*zip.File
}

func openArchive(data []byte) (archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return archive{}, err
	}
	entries := map[string]*zip.File{}
	for _, entry := range reader.File {
		name := strings.TrimPrefix(strings.ReplaceAll(entry.Name, `\`, "/"), "/")
		entries[strings.ToLower(name)] = cmp.Or(entries[strings.ToLower(name)], entry)
		entries[name] = entry
	}
	return archive{reader, entries}, nil
}

func (a archive) openEntry(name string) (io.ReadCloser, error) {
	entry := cmp.Or(a.entries[name], a.entries[strings.ToLower(name)])
	switch {
	case entry == nil:
		return nil, fmt.Errorf("the entry %q is missing", name)
	case entry.UncompressedSize64 > maxEntryBytes:
		return nil, errEntryTooLarge
	}
	return entry.Open()
}

func (a archive) readEntry(name string) ([]byte, error) {
	entry, err := a.openEntry(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return io.ReadAll(entry)
}

// streamEntry passes the elements of an XML entry, which is UTF-8 or UTF-16, to handlers while it decompresses the entry.
func (a archive) streamEntry(name string, handlers elementHandlers) error {
	entry, err := a.openEntry(name)
	if err != nil {
		return err
	}
	defer entry.Close()
	if _, err := streamXML(transform.NewReader(entry, unicode.BOMOverride(transform.Nop)), handlers); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, entry) // The checksum is verified at the end of the entry.
	return err
}

func (a archive) readXML(name string) (*element, error) {
	data, err := a.readEntry(name)
	if err != nil {
		return nil, err
	}
	return parseXML(data)
}

// relationship is a reference from one part of an Office file to another part or to a URL.
type relationship struct {
	id string
	// kind is the last element of the relationship's type, such as "styles".
	kind   string
	target string
}

type relationships []relationship

// readRelationships returns the relationships of a part, or those of the package if partName is empty.
func (a archive) readRelationships(partName string) (list relationships) {
	directory, fileName := path.Split(partName)
	root, _ := a.readXML(directory + "_rels/" + fileName + ".rels") // A part without relationships has no such entry.
	for _, child := range root.findDescendants("Relationship") {
		target := child.getAttribute("Target")
		if child.getAttribute("TargetMode") != "External" {
			target = resolveEntryName(partName, target)
		}
		list = append(list, relationship{id: child.getAttribute("Id"), kind: path.Base(child.getAttribute("Type")), target: target})
	}
	return list
}

func (r relationships) mapTargetsByID() map[string]string {
	targets := make(map[string]string, len(r))
	for _, current := range r {
		targets[current.id] = current.target
	}
	return targets
}

func (r relationships) filterTargets(kind string) (targets []string) {
	for _, current := range r {
		if current.kind == kind {
			targets = append(targets, current.target)
		}
	}
	return targets
}

// readRelatedParts returns an element whose children are the readable parts of the given kind.
func (a archive) readRelatedParts(list relationships, kind string) *element {
	parent := &element{}
	for _, target := range list.filterTargets(kind) {
		root, err := a.readXML(target)
		if err == nil {
			parent.children = append(parent.children, root)
		}
	}
	return parent
}

// readMainPart returns the document, workbook or presentation part of an Office file, and its relationships.
func (a archive) readMainPart() (*element, relationships, error) {
	name := cmp.Or(a.readRelationships("").filterTargets("officeDocument")...)
	if name == "" {
		return nil, nil, errors.New("it has no main part")
	}
	root, err := a.readXML(name)
	return root, a.readRelationships(name), err
}

// resolveEntryName resolves a URL reference in the entry baseName.
func resolveEntryName(baseName, reference string) string {
	unescaped, err := url.PathUnescape(reference)
	if err == nil {
		reference = unescaped
	}
	if strings.HasPrefix(reference, "/") {
		return path.Clean(reference[1:])
	}
	return path.Join(path.Dir(baseName), reference)
}
