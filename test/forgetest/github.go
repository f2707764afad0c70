package forgetest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/forge"
)

const gitHubRepository = "acme/manifests"

// gitHub serves the REST API under GitHub Enterprise's prefix.
func (s *store) gitHub() http.Handler {
	g := gitHub{s}
	mux := http.NewServeMux()
	mux.Handle("/api/graphql", s.serve("/api", "Authorization", "Bearer "+fakeToken, map[string]route{"POST %s/graphql": g.updateRefs}))
	mux.Handle("/", s.serve("/api/v3/repos/"+gitHubRepository, "Authorization", "Bearer "+fakeToken, map[string]route{
		"GET %s/git/ref/heads/{branch...}": g.getRef, "POST %s/git/refs": g.createRef, "GET %s": g.getRepository,
		"GET %s/git/commits/{id}": g.getCommit, "POST %s/git/commits": g.createCommit, "GET %s/compare/{range}": g.compare,
		"GET %s/git/trees/{id}": g.getTree, "POST %s/git/trees": g.createTree,
		"GET %s/git/blobs/{id}": s.getBlob, "POST %s/git/blobs": g.createBlob,
		"GET %s/pulls": g.listPulls, "POST %s/pulls": g.createPull, "PATCH %s/pulls/{number}": g.editPull,
		"POST %s/issues/{number}/labels": g.addLabels,
	}))
	return mux
}

type gitHub struct{ *store }

func unprocessable(message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"message": message}}}
}

func (g gitHub) getRef(_ http.ResponseWriter, r *http.Request) (int, any) {
	if id, ok := g.branches[r.PathValue("branch")]; ok {
		return http.StatusOK, object{"object": object{"sha": id}}
	}
	return notFound()
}

func (g gitHub) createRef(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct{ Ref, SHA string }
	g.decode(r, &body)
	branch, qualified := strings.CutPrefix(body.Ref, "refs/heads/")
	if !qualified || g.branches[branch] != "" {
		return unprocessable("Reference already exists")
	}
	g.move(branch, body.SHA)
	return http.StatusCreated, object{}
}

const gitHubNodeID = "R_kgDOAAAAAQ"

func (gitHub) getRepository(http.ResponseWriter, *http.Request) (int, any) {
	return http.StatusOK, object{"id": 1, "node_id": gitHubNodeID}
}

// updateRefs serves GraphQL's mutation of that name, for one update whose fields are variables.
// As in GraphQL, a failure has the status 200.
func (g gitHub) updateRefs(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Query     string
		Variables map[string]string
	}
	g.decode(r, &body)
	field := map[string]string{}
	for _, match := range regexp.MustCompile(`(\w+): \$(\w+)`).FindAllStringSubmatch(body.Query, -1) {
		field[match[1]] = body.Variables[match[2]]
	}
	branch, qualified := strings.CutPrefix(field["name"], "refs/heads/")
	before, conditional := field["beforeOid"]
	rewinds := len(g.ahead(field["afterOid"], g.branches[branch])) > 0
	if field["repositoryId"] != gitHubNodeID || !qualified || conditional && before != g.branches[branch] || rewinds && !strings.Contains(body.Query, "force: true") {
		return http.StatusOK, object{"data": object{"updateRefs": nil}, "errors": []object{{"message": "The ref cannot be updated"}}}
	}
	g.move(branch, field["afterOid"])
	return http.StatusOK, object{"data": object{"updateRefs": object{"clientMutationId": nil}}}
}

func (g gitHub) getCommit(_ http.ResponseWriter, r *http.Request) (int, any) {
	c, ok := g.commits[r.PathValue("id")]
	if !ok {
		return notFound()
	}
	var parents []object
	for _, id := range c.Parents {
		parents = append(parents, object{"sha": id})
	}
	return http.StatusOK, object{"sha": c.ID, "message": c.Message, "tree": object{"sha": c.tree}, "parents": parents}
}

func (g gitHub) createCommit(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Message, Tree string
		Parents       []string
	}
	g.decode(r, &body)
	return http.StatusCreated, object{"sha": g.addCommit(body.Message, body.Tree, body.Parents...)}
}

func (g gitHub) compare(_ http.ResponseWriter, r *http.Request) (int, any) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	return http.StatusOK, object{"ahead_by": len(g.ahead(base, head))}
}

func (g gitHub) getTree(_ http.ResponseWriter, r *http.Request) (int, any) {
	files := g.trees[g.commits[r.PathValue("id")].tree]
	entries := []object{{"path": "empty", "mode": "040000", "type": "tree"}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if r.FormValue("recursive") != "" || !strings.Contains(name, "/") {
			entries = append(entries, object{"path": name, "mode": forge.ModeFile, "type": "blob", "sha": g.addBlob(files[name]), "size": len(files[name])})
		}
	}
	return http.StatusOK, object{"tree": entries, "truncated": false}
}

func (g gitHub) createTree(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Base string `json:"base_tree"`
		Tree []struct{ Path, Mode, Type, Content, SHA string }
	}
	g.decode(r, &body)
	files := Files{}
	for _, entry := range body.Tree {
		if entry.Mode == "" || entry.Type == "" {
			return unprocessable("Must supply a valid tree.mode")
		}
		files[entry.Path] = cmp.Or(entry.Content, g.blobs[entry.SHA])
	}
	return http.StatusCreated, object{"sha": g.addTree(body.Base, files)}
}

func (s *store) getBlob(_ http.ResponseWriter, r *http.Request) (int, any) {
	if content, ok := s.blobs[r.PathValue("id")]; ok {
		return http.StatusOK, raw(content)
	}
	return notFound()
}

func (g gitHub) createBlob(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct{ Content, Encoding string }
	g.decode(r, &body)
	return http.StatusCreated, object{"sha": g.addBlob(decoded(body.Content, body.Encoding))}
}

func decoded(content, encoding string) string {
	if bytes, err := base64.StdEncoding.DecodeString(content); encoding == "base64" && err == nil {
		return string(bytes)
	}
	return content
}

func pull(r *request) object {
	repository := object{"id": 1}
	answer := object{
		"number": r.Number, "title": r.Title, "body": r.Body, "html_url": r.URL, "state": r.State,
		"head": object{"ref": r.branch, "sha": r.Head, "repo": repository}, "base": object{"ref": r.base, "repo": repository},
	}
	var labels []object
	for _, name := range r.Labels {
		labels = append(labels, object{"name": name})
	}
	// A listing has no "merged"; only the time tells.
	if answer["labels"] = labels; r.State == forge.Merged {
		answer["state"], answer["merged_at"] = "closed", "2026-01-01T00:00:00Z"
	}
	return answer
}

func (g gitHub) listPulls(_ http.ResponseWriter, r *http.Request) (int, any) {
	pulls := []object{}
	for _, request := range slices.Backward(g.requests) {
		if r.FormValue("head") == "acme:"+request.branch && r.FormValue("base") == request.base && (r.FormValue("state") == "all" || request.State == forge.Open) {
			pulls = append(pulls, pull(request))
		}
	}
	return http.StatusOK, pulls
}

func (g gitHub) createPull(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct{ Title, Body, Head, Base string }
	g.decode(r, &body)
	switch {
	case g.open(body.Head) != nil:
		return unprocessable("A pull request already exists")
	case g.branches[body.Head] == "" || len(g.ahead(g.branches[body.Base], g.branches[body.Head])) == 0:
		return unprocessable("No commits between the branches")
	}
	return http.StatusCreated, pull(g.addRequest(body.Head, body.Base, forge.Text{Title: body.Title, Body: body.Body}))
}

func (g gitHub) editPull(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct{ Title, Body, State string }
	g.decode(r, &body)
	request := g.request(r.PathValue("number"))
	if request == nil {
		return notFound()
	}
	request.Text, request.State = forge.Text{Title: body.Title, Body: body.Body}, cmp.Or(forge.State(body.State), request.State)
	return http.StatusOK, pull(request)
}

func (g gitHub) addLabels(_ http.ResponseWriter, r *http.Request) (int, any) {
	var labels []string
	g.decode(r, &labels)
	request := g.request(r.PathValue("number"))
	if request == nil {
		return notFound()
	}
	request.Labels = append(request.Labels, labels...)
	return http.StatusOK, []object{}
}
