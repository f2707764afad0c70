package forgetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"

	"attune.io/attune/internal/forge"
)

const fakeToken = "token-for-tests"

// store is the repository behind the GitHub and GitLab servers.
type store struct {
	t        testing.TB
	mu       sync.Mutex
	blobs    map[string]string
	trees    map[string]Files
	commits  map[string]commit
	branches map[string]string
	requests []*request
}

type commit struct {
	forge.Commit
	tree string
}

type request struct {
	forge.Request
	branch, base string
}

func newStore(t testing.TB, files Files) *store {
	s := &store{t: t, blobs: map[string]string{}, trees: map[string]Files{}, commits: map[string]commit{}, branches: map[string]string{}}
	s.branches["main"] = s.addCommit("Start", s.addTree("", files))
	return s
}

func (s *store) addBlob(content string) string {
	id := forge.BlobID([]byte(content), "")
	s.blobs[id] = content
	return id
}

func (s *store) addTree(base string, changes Files) string {
	files := Files{}
	maps.Copy(files, s.trees[base])
	maps.Copy(files, changes)
	id := fmt.Sprintf("ee%038x", len(s.trees))
	s.trees[id] = files
	return id
}

func (s *store) addCommit(message, tree string, parents ...string) string {
	id := fmt.Sprintf("cc%038x", len(s.commits))
	s.commits[id] = commit{forge.Commit{ID: id, Message: message, Parents: parents}, tree}
	return id
}

func (s *store) move(branch, id string) {
	s.branches[branch] = id
	if r := s.open(branch); r != nil {
		r.Head = id
	}
}

func (s *store) open(branch string) *request {
	if i := slices.IndexFunc(s.requests, func(r *request) bool { return r.branch == branch && r.State == forge.Open }); i >= 0 {
		return s.requests[i]
	}
	return nil
}

func (s *store) addRequest(branch, base string, text forge.Text) *request {
	number := int64(len(s.requests) + 1)
	r := &request{forge.Request{Text: text, Number: number, State: forge.Open, Head: s.branches[branch], URL: fmt.Sprintf("https://forge.example/pulls/%d", number)}, branch, base}
	s.requests = append(s.requests, r)
	return r
}

func (s *store) request(number string) *request {
	if i := slices.IndexFunc(s.requests, func(r *request) bool { return fmt.Sprint(r.Number) == number }); i >= 0 {
		return s.requests[i]
	}
	return nil
}

// history lists a commit and its ancestors, which here form a line.
func (s *store) history(id string) []string {
	ids := []string{id}
	for _, parent := range s.commits[id].Parents {
		ids = append(ids, s.history(parent)...)
	}
	return ids
}

func (s *store) ahead(base, head string) []string {
	return slices.DeleteFunc(s.history(head), func(id string) bool { return slices.Contains(s.history(base), id) })
}

func (s *store) Commit(branch string, files Files) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := s.commits[s.branches[branch]]
	s.move(branch, s.addCommit("By a person", s.addTree(head.tree, files), head.ID))
}

func (s *store) Amend(branch string, files Files) {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := s.commits[s.branches[branch]]
	s.move(branch, s.addCommit(head.Message, s.addTree(head.tree, files), head.Parents...))
}

func (s *store) Checkout(branch string) Files {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.trees[s.commits[s.branches[branch]].tree])
}

func (s *store) Merge(number int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.requests[number-1]
	own := s.ahead(s.branches[r.base], r.Head)
	fork := s.trees[s.commits[s.commits[own[len(own)-1]].Parents[0]].tree]
	changes := maps.Clone(s.trees[s.commits[r.Head].tree])
	maps.DeleteFunc(changes, func(name, content string) bool { return fork[name] == content })
	base := s.commits[s.branches[r.base]]
	s.branches[r.base], r.State = s.addCommit(r.Title, s.addTree(base.tree, changes), base.ID), forge.Merged
}

func (s *store) Close(number int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests[number-1].State = forge.Closed
}

func (s *store) DeleteBranch(branch string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.branches, branch)
}

// object is a JSON object in an answer.
type object map[string]any

// raw is an answer that is not JSON.
type raw string

// route answers one kind of call, with the store locked.
type route func(w http.ResponseWriter, r *http.Request) (status int, answer any)

func notFound() (int, any) { return http.StatusNotFound, object{"message": "Not Found"} }

func (s *store) serve(prefix, authHeader, auth string, routes map[string]route) http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range routes {
		mux.HandleFunc(fmt.Sprintf(pattern, prefix), func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			status, answer := http.StatusUnauthorized, any(object{"message": "Bad credentials"})
			if r.Header.Get(authHeader) == auth {
				status, answer = handle(w, r)
			}
			w.WriteHeader(status)
			if text, ok := answer.(raw); ok {
				_, _ = w.Write([]byte(text))
			} else {
				_ = json.NewEncoder(w).Encode(answer)
			}
		})
	}
	return mux
}

func (s *store) decode(r *http.Request, into any) {
	if err := json.NewDecoder(r.Body).Decode(into); err != nil {
		s.t.Errorf("%s %s: %v", r.Method, r.URL, err)
	}
}
