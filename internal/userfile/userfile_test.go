package userfile

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func TestText(t *testing.T) {
	for _, data := range []string{"a\né", "\uFEFFa\r\né", "a\ré", "\xff\xfea\x00\n\x00\xe9\x00", "\x00a\x00\r\x00\n\x00\xe9", "a\x00\n\x00\xe9\x00"} {
		if text, err := Text("f", []byte(data)); string(text) != "a\né" {
			t.Errorf("%q gave %q, %v", data, text, err)
		}
	}
}

func TestFolderLimits(t *testing.T) {
	large := make([]byte, MaxFileSize+1)
	files := fstest.MapFS{"large": {Data: large}, "small": {Data: large[:2]}}
	folder := NewFolder(files)
	if _, err := folder.Read("large"); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Errorf("a large file: %v", err)
	}
	folder.size = MaxFolderSize - 1
	if _, err := folder.Read("small"); err == nil || !strings.Contains(err.Error(), "limit of 128 MiB") {
		t.Errorf("a full folder: %v", err)
	}
	for i := range MaxFiles + 1 {
		files[fmt.Sprint(i)] = &fstest.MapFile{}
		if _, err := folder.Read(fmt.Sprint(i)); (err == nil) != (i < MaxFiles) {
			t.Fatalf("file %d: %v", i, err)
		}
	}
}

func describe(n *Node) string {
	text := fmt.Sprintf("%s@%d=%s", n.Key, n.Line, n.Text)
	for _, item := range n.Items {
		text += "(" + describe(item) + ")"
	}
	return text
}

func TestNodesKnowTheirLines(t *testing.T) {
	root, err := ParseJSON("f", []byte("{\"a\": null,\n\"b\": [1,\ntrue],\n\"data\" : [1, 2]}"), "data")
	if want := "@1=(b@2=(b@2=1)(b@3=true))(data@4=1, 2)"; err != nil || describe(root) != want {
		t.Errorf("JSON gave %s, %v", describe(root), err)
	}
	root, err = ParseTOML("f", []byte("a.b = 0x10\n\n[c.'d e']\nf = { g = [1.5] }\n[[h]]\n[h.i]"))
	if want := "@1=(a@1=(b@1=16))(c@3=(d e@3=(f@4=(g@4=(g@4=1.5)))))(h@5=(h@5=(i@6=)))"; err != nil || describe(root) != want {
		t.Errorf("TOML gave %s, %v", describe(root), err)
	}
}

func FuzzParseJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1, null, {"data": []}], "b": "\u00e9"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := ParseJSON("f", text, "data"); err == nil && !json.Valid(text) {
			t.Fatal("invalid JSON was accepted")
		}
	})
}

func TestTOMLOfAnAbsurdShapeIsRefused(t *testing.T) {
	var keys strings.Builder
	for i := range MaxKeys + 1 {
		fmt.Fprintf(&keys, "k%d = 1\n", i)
	}
	for text, want := range map[string]string{
		keys.String() + "=":                        "f:4097: the section has more than the limit of 4096 keys",
		"\n" + strings.Repeat("a.", 200) + "a = 1": "f:2: the file is past the limit of values nested 100 deep",
	} {
		if _, err := ParseTOML("f", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// listings counts how often a folder is read.
type listings struct {
	fstest.MapFS
	count int
}

func (l *listings) ReadDir(name string) ([]fs.DirEntry, error) {
	l.count++
	return l.MapFS.ReadDir(name)
}

func TestOnlyTheFirstMissingFilesAreLookedFor(t *testing.T) {
	files := &listings{MapFS: fstest.MapFS{"a": {}}}
	folder := NewFolder(files)
	for i := range 10 * MaxMistakes {
		_, _ = folder.Read(fmt.Sprint(i))
	}
	if files.count != 2*MaxMistakes {
		t.Errorf("the folder was read %d times", files.count)
	}
}
