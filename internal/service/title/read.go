package title

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/service"
)

// Named is the part of a path that names a file.
type Named struct {
	Name string `path:"name" maxLength:"64" pattern:"^[a-z0-9][a-z0-9_.-]*$"`
}

// Entry is a file, as one client is served it.
type Entry struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
	ETag    string `json:"etag"`
}

// Index is all the files that one client is served.
type Index struct {
	Files []Entry `json:"files"`
}

type download struct {
	Status       int
	ETag         string `header:"ETag"`
	CacheControl string `header:"Cache-Control"`
	Body         json.RawMessage
}

// Both are open to anyone, so that a game can show a message before its player signs in.
func (s *Service) mountReading() {
	service.Route(s.node.API, service.Op{
		ID: "list-title-files", Route: "GET /v1/titles", Summary: "The title files for a client", Access: service.Anyone,
	}, s.index)
	service.Register(s.node.API, service.Op{
		ID: "get-title-file", Route: "GET /v1/titles/{name}", Summary: "A title file, as it stands for a client", Access: service.Anyone,
		MaxAnswer: MaxContent,
	}, s.download)
}

func (s *Service) names() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Sorted(maps.Keys(s.files))
}

func (s *Service) index(_ context.Context, _ service.Caller, client *Aim) (Index, error) {
	index := Index{Files: []Entry{}}
	for _, name := range s.names() {
		if v := s.pick(name, *client); v != nil {
			index.Files = append(index.Files, Entry{name, v.Version, v.etag})
		}
	}
	return index, nil
}

func (s *Service) download(_ context.Context, _ service.Caller, in *struct {
	Named
	Aim
	Cached string `header:"If-None-Match"`
}) (*download, error) {
	v := s.pick(in.Name, in.Aim)
	if v == nil {
		return nil, service.Refuse(http.StatusNotFound, "there is no title file %q for this client now", in.Name)
	}
	out := &download{Status: http.StatusOK, ETag: v.etag, CacheControl: "no-cache", Body: v.Content}
	if strings.Contains(in.Cached, v.etag) || in.Cached == "*" { // it may be in a list, or weakened by a proxy
		out.Status = http.StatusNotModified
	}
	return out, nil
}
