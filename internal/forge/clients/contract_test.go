package clients_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/forge"
	"attune.io/attune/test/forgetest"
)

const branch = "attune/shop/web.v2-0123"

var start = forgetest.Files{"README.md": "hello\n", "apps/a b/web.yaml": "\ufeffcpu: 1\r\n", "apps/empty.yaml": "", "apps/z.yaml": "é"}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v: %v", err, errors.Unwrap(err))
		}
		return value
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	must(0, err)(t)
}

// contract is one repository, taken through a pull request's whole life.
type contract struct {
	*forgetest.Repository
	client forge.Forge
	main   forge.Commit
	tree   *forge.Tree
}

func TestContract(t *testing.T) {
	for _, provider := range forgetest.Providers {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			c := &contract{Repository: forgetest.New(t, provider, start)}
			c.client = c.Client(t)
			_ = t.Run("reads a commit", c.reads) && t.Run("pushes a branch", c.pushes) && t.Run("loses no push", c.losesNoPush) &&
				t.Run("keeps one request", c.requests) && t.Run("explains failures", c.failures) && t.Run("obeys rate limits", c.rateLimits)
		})
	}
}

func (c *contract) reads(t *testing.T) {
	c.main = must(c.client.Head(t.Context(), "main"))(t)
	c.tree = forge.NewTree(must(c.client.Files(t.Context(), c.main.ID))(t), func(e forge.Entry) ([]byte, error) { return c.client.Read(t.Context(), e.Blob) })
	got := forgetest.Files{}
	ok(t, fs.WalkDir(c.tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content := must(fs.ReadFile(c.tree, name))(t)
			if got[name] = string(content); forge.BlobID(content, c.main.ID) != c.tree.Entry(name).Blob {
				t.Errorf("%s has another blob id", name)
			}
		}
		return err
	}))
	if diff := cmp.Diff(start, got); diff != "" {
		t.Error(diff)
	}
	if _, err := c.client.Head(t.Context(), branch); !forge.IsNotFound(err) {
		t.Errorf("a missing branch gave %v", err)
	}
}

func (c *contract) push(t *testing.T, replaces string, files forgetest.Files) error {
	push := forge.Push{Branch: branch, Replaces: replaces, BaseBranch: "main", BaseCommit: c.main.ID, Message: "Resize\n\nKey: value"}
	for name, content := range files {
		push.Files = append(push.Files, forge.File{Entry: c.tree.Entry(name), Content: []byte(content)})
	}
	return c.client.Push(t.Context(), push)
}

func (c *contract) wantBranch(t *testing.T, changes forgetest.Files) forge.Commit {
	t.Helper()
	want := maps.Clone(start)
	maps.Copy(want, changes)
	if diff := cmp.Diff(want, c.Checkout(branch)); diff != "" {
		t.Error(diff)
	}
	head := must(c.client.Head(t.Context(), branch))(t)
	if ahead := must(c.client.Ahead(t.Context(), c.main.ID, head.ID))(t); ahead != 1 || !cmp.Equal(head.Parents, []string{c.main.ID}) || !strings.Contains(head.Message, "\nKey: value") {
		t.Errorf("the head is %+v, %d ahead", head, ahead)
	}
	return head
}

func (c *contract) pushes(t *testing.T) {
	first := forgetest.Files{"apps/a b/web.yaml": "\ufeffcpu: 2\r\n", "apps/new/wide.yaml": "\xff\xfea\x00"}
	ok(t, c.push(t, "", first))
	head := c.wantBranch(t, first)
	second := forgetest.Files{"apps/z.yaml": "ü"}
	for _, stale := range []string{"", c.main.ID} {
		if c.push(t, stale, second) == nil {
			t.Fatalf("a push that expected %q replaced the branch", stale)
		}
	}
	ok(t, c.push(t, head.ID, second))
	c.wantBranch(t, second)
}

// losesNoPush lets a person push just before each of the calls that replace the branch.
func (c *contract) losesNoPush(t *testing.T) {
	defer c.Intercept(nil)
	ours := forgetest.Files{"apps/z.yaml": "ours"}
	for before := int32(1); ; before++ {
		head := must(c.client.Head(t.Context(), branch))(t)
		theirs := forgetest.Files{fmt.Sprint("theirs-", before): "work"}
		var calls atomic.Int32
		c.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if calls.Add(1) == before {
				c.Commit(branch, theirs)
			}
			next.ServeHTTP(w, r)
		})
		err := c.push(t, head.ID, ours)
		if c.Intercept(nil); calls.Load() < before {
			ok(t, err)
			break
		}
		if got := c.Checkout(branch)[fmt.Sprint("theirs-", before)]; got != "work" || err == nil || err.Error() != forge.Moved().Error() {
			t.Fatalf("a push before call %d left %q, and ours gave %v", before, got, err)
		}
	}
	c.wantBranch(t, ours)
	if _, err := c.client.Head(t.Context(), branch+"-next"); !forge.IsNotFound(err) {
		t.Errorf("the spare branch gave %v", err)
	}
}

func (c *contract) requests(t *testing.T) {
	text := forge.Text{Title: "Resize", Body: "<!-- mark -->\nbody"}
	opened := must(c.client.Open(t.Context(), branch, "main", text))(t)
	if _, err := c.client.Open(t.Context(), branch, "main", text); err == nil {
		t.Error("a second request was opened")
	}
	ok(t, c.client.Label(t.Context(), opened.Number, []string{"attune", "cost saving"}))
	text.Body += " again"
	ok(t, c.client.Update(t.Context(), opened.Number, text, false))
	head := must(c.client.Head(t.Context(), branch))(t).ID
	want := []forge.Request{{Text: text, Number: opened.Number, URL: opened.URL, State: forge.Open, Head: head, Labels: []string{"attune", "cost saving"}}}
	if diff := cmp.Diff(want, must(c.client.Requests(t.Context(), branch, "main"))(t)); diff != "" || opened.URL == "" {
		t.Error(diff, opened.URL)
	}

	want[0].Body, want[0].State = "closed", forge.Closed
	ok(t, c.client.Update(t.Context(), opened.Number, want[0].Text, true))
	second := must(c.client.Open(t.Context(), branch, "main", text))(t)
	c.Merge(second.Number)
	c.DeleteBranch(branch)
	want = append([]forge.Request{{Text: text, Number: second.Number, URL: second.URL, State: forge.Merged, Head: head}}, want...)
	if diff := cmp.Diff(want, must(c.client.Requests(t.Context(), branch, "main"))(t), cmp.Transformer("none", func(l []string) string { return strings.Join(l, ",") })); diff != "" {
		t.Error(diff)
	}
	if others := must(c.client.Requests(t.Context(), branch+"0", "main"))(t); len(others) > 0 {
		t.Errorf("another branch has %+v", others)
	}
}

func (c *contract) failure(t *testing.T, client forge.Forge) *forge.Error {
	t.Helper()
	_, err := client.Requests(t.Context(), branch, "main")
	failure, isFailure := errors.AsType[*forge.Error](err)
	if !isFailure || !strings.HasPrefix(err.Error(), "PR API request failed: ") || strings.Contains(err.Error(), "secret") {
		t.Fatalf("got %v", err)
	}
	return failure
}

func (c *contract) failures(t *testing.T) {
	defer c.Intercept(nil)
	token := c.Token
	c.Token = "wrong"
	if got := c.failure(t, c.Client(t)); got.Status != http.StatusUnauthorized {
		t.Errorf("a wrong token gave %v", got)
	}
	c.Token = token
	for _, status := range []int{http.StatusOK, http.StatusFound, http.StatusForbidden, http.StatusBadGateway} {
		calls := make(chan struct{}, 20)
		c.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			calls <- struct{}{}
			w.Header().Set("Location", "/login")
			http.Error(w, "<html>secret</html>", status)
		})
		if got := c.failure(t, c.Client(t)); len(calls) != 1 || !got.RetryAt.IsZero() {
			t.Errorf("HTTP %d gave %+v after %d calls", status, got, len(calls))
		}
	}
}

func (c *contract) rateLimits(t *testing.T) {
	defer c.Intercept(nil)
	inAnHour := time.Now().Add(time.Hour)
	reset := fmt.Sprint(inAnHour.Unix())
	for _, tc := range []struct {
		status int
		header map[string]string
	}{
		{http.StatusForbidden, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}},
		{http.StatusForbidden, map[string]string{"Retry-After": "3600"}},
		{http.StatusTooManyRequests, map[string]string{"RateLimit-Reset": reset}},
		{http.StatusTooManyRequests, map[string]string{"Retry-After": inAnHour.UTC().Format(http.TimeFormat)}},
		{http.StatusOK, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}},
	} {
		calls := make(chan struct{}, 20)
		c.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			calls <- struct{}{}
			for name, value := range tc.header {
				w.Header().Set(name, value)
			}
			http.Error(w, "[]", tc.status)
		})
		client := c.Client(t)
		_, _ = client.Requests(t.Context(), branch, "main")
		if got := c.failure(t, client); len(calls) != 1 || got.RetryAt.Sub(inAnHour).Abs() > 10*time.Minute {
			t.Errorf("%+v gave a retry at %v after %d calls", tc, got.RetryAt, len(calls))
		}
	}
}
