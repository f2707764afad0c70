package forgetest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/forge"
)

const (
	gitLabProject = "acme/platform/manifests"
	// gitLabPage is tiny, so that every listing has pages.
	gitLabPage = 2
)

func (s *store) gitLab() http.Handler {
	g := gitLab{s}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /"+gitLabProject+".git/git-receive-pack", g.receivePack)
	mux.Handle("/", s.serve("/api/v4/projects/"+url.PathEscape(gitLabProject), "Private-Token", fakeToken, map[string]route{
		"GET %s/repository/branches/{branch}": g.getBranch, "GET %s/repository/compare": g.compare,
		"GET %s/repository/tree": g.listTree, "GET %s/repository/blobs/{id}/raw": s.getBlob, "POST %s/repository/commits": g.createCommit,
		"GET %s/merge_requests": g.listRequests, "POST %s/merge_requests": g.createRequest, "PUT %s/merge_requests/{number}": g.updateRequest,
	}))
	return mux
}

type gitLab struct{ *store }

func (g gitLab) getBranch(_ http.ResponseWriter, r *http.Request) (int, any) {
	if c, ok := g.commits[g.branches[r.PathValue("branch")]]; ok {
		return http.StatusOK, object{"commit": object{"id": c.ID, "message": c.Message, "parent_ids": c.Parents}}
	}
	return notFound()
}

func (g gitLab) compare(_ http.ResponseWriter, r *http.Request) (int, any) {
	commits := []object{}
	for _, id := range g.ahead(r.FormValue("from"), r.FormValue("to")) {
		commits = append(commits, object{"id": id})
	}
	return http.StatusOK, object{"commits": commits}
}

func (g gitLab) listTree(w http.ResponseWriter, r *http.Request) (int, any) {
	files := g.trees[g.commits[r.FormValue("ref")].tree]
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return name <= r.FormValue("page_token") || r.FormValue("recursive") != "true" && strings.Contains(name, "/")
	})
	if len(names) > gitLabPage {
		names = names[:gitLabPage]
		query := r.URL.Query()
		query.Set("page_token", names[gitLabPage-1])
		w.Header().Set("Link", fmt.Sprintf(`<https://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	nodes := []object{}
	for _, name := range names {
		nodes = append(nodes, object{"path": name, "mode": forge.ModeFile, "type": "blob", "id": g.addBlob(files[name])})
	}
	return http.StatusOK, nodes
}

func (g gitLab) createCommit(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Branch  string
		Start   string `json:"start_sha"`
		Message string `json:"commit_message"`
		Force   bool
		Actions []struct {
			Action, Content, Encoding string
			Path                      string `json:"file_path"`
		}
	}
	g.decode(r, &body)
	if g.branches[body.Branch] != "" && !body.Force {
		return http.StatusBadRequest, object{"message": "A branch with this name already exists"}
	}
	start, files := g.commits[body.Start], Files{}
	for _, action := range body.Actions {
		if _, exists := g.trees[start.tree][action.Path]; exists != (action.Action == "update") {
			return http.StatusBadRequest, object{"message": "The action does not fit the file"}
		}
		files[action.Path] = decoded(action.Content, action.Encoding)
	}
	g.move(body.Branch, g.addCommit(body.Message, g.addTree(start.tree, files), start.ID))
	return http.StatusCreated, object{"id": g.branches[body.Branch]}
}

func mergeRequest(r *request) object {
	state := string(r.State)
	if r.State == forge.Open {
		state = "opened"
	}
	return object{
		"id": r.Number + 1000, "iid": r.Number, "title": r.Title, "description": r.Body, "web_url": r.URL, "state": state,
		"sha": r.Head, "labels": append([]string{}, r.Labels...), "source_project_id": 1, "target_project_id": 1,
	}
}

func (g gitLab) listRequests(_ http.ResponseWriter, r *http.Request) (int, any) {
	listed := []object{}
	for _, request := range slices.Backward(g.requests) {
		if r.FormValue("source_branch") == request.branch && r.FormValue("target_branch") == request.base {
			listed = append(listed, mergeRequest(request))
		}
	}
	return http.StatusOK, listed
}

func (g gitLab) createRequest(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Title, Description string
		Source             string `json:"source_branch"`
		Target             string `json:"target_branch"`
	}
	g.decode(r, &body)
	if g.open(body.Source) != nil {
		return http.StatusConflict, object{"message": []string{"Another open merge request already exists"}}
	}
	return http.StatusCreated, mergeRequest(g.addRequest(body.Source, body.Target, forge.Text{Title: body.Title, Body: body.Description}))
}

func (g gitLab) updateRequest(_ http.ResponseWriter, r *http.Request) (int, any) {
	var body struct {
		Title, Description string
		Event              string `json:"state_event"`
		Labels             string `json:"add_labels"`
	}
	g.decode(r, &body)
	request := g.request(r.PathValue("number"))
	if request == nil {
		return notFound()
	}
	request.Text = forge.Text{Title: cmp.Or(body.Title, request.Title), Body: cmp.Or(body.Description, request.Body)}
	if body.Event == "close" {
		request.State = forge.Closed
	}
	if body.Labels != "" {
		request.Labels = append(request.Labels, strings.Split(body.Labels, ",")...)
	}
	return http.StatusOK, mergeRequest(request)
}

// receivePack is Git's smart protocol, for a push of commits that the server has. Any user name goes with a token.
func (g gitLab) receivePack(w http.ResponseWriter, r *http.Request) {
	if _, token, _ := r.BasicAuth(); token != fakeToken {
		http.Error(w, "Access denied", http.StatusUnauthorized)
		return
	}
	body, _ := io.ReadAll(r.Body)
	g.mu.Lock()
	defer g.mu.Unlock()
	report := func(line string) { fmt.Fprintf(w, "%04x%s\n", len(line)+5, line) }
	report("unpack ok")
	for _, command := range regexp.MustCompile(`[0-9a-f]{4}([0-9a-f]{40}) ([0-9a-f]{40}) refs/heads/([^\x00]+?)(?:\x00[a-z-]+|0000PACK)`).FindAllStringSubmatch(string(body), -1) {
		switch before, after, branch := command[1], command[2], command[3]; {
		case g.branches[branch] != before:
			report("ng refs/heads/" + branch + " failed to update ref")
			continue
		case strings.Trim(after, "0") == "":
			delete(g.branches, branch)
		default:
			g.move(branch, after)
		}
		report("ok refs/heads/" + command[3])
	}
	fmt.Fprint(w, "0000")
}
