// Package forge is what Attune needs from GitHub, GitLab and Gitea, and the
// rules for reaching them. The clients are in a package of their own, which the
// plugin does not link.
package forge

import "context"

// Forge is one repository. A call that fails returns an *Error.
type Forge interface {
	// Head returns a branch's newest commit. For a branch that does not exist,
	// the error satisfies IsNotFound.
	Head(ctx context.Context, branch string) (Commit, error)
	// Ahead counts the commits that head has and base lacks.
	Ahead(ctx context.Context, base, head string) (int, error)
	// Files lists everything in a commit but its directories.
	Files(ctx context.Context, commit string) ([]Entry, error)
	// Read returns a blob.
	Read(ctx context.Context, blob string) ([]byte, error)
	// Push makes a branch its base plus one commit.
	Push(ctx context.Context, push Push) error

	// Requests lists the pull requests from a branch of this repository into
	// base, in any state, newest first.
	Requests(ctx context.Context, branch, base string) ([]Request, error)
	// Open opens a pull request.
	Open(ctx context.Context, branch, base string, text Text) (Request, error)
	// Update rewrites a pull request and, in the same call, closes it if asked.
	Update(ctx context.Context, number int64, text Text, closeIt bool) error
	// Label adds labels, and creates those that the repository lacks.
	Label(ctx context.Context, number int64, labels []string) error
}

// Commit is a commit.
type Commit struct {
	ID, Message string
	Parents     []string
}

// Entry is a file, a link or a submodule.
type Entry struct {
	Path, Blob string
	// Mode is Git's, such as 100644.
	Mode string
	// Size is zero where the forge does not list it.
	Size int64
}

// Git's modes for regular files.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
)

// Push describes a commit and the branch that it becomes.
type Push struct {
	Branch string
	// Replaces is the commit that the branch is at, or empty for a new branch.
	// If the branch is elsewhere, the push fails and changes nothing.
	Replaces               string
	BaseBranch, BaseCommit string
	Message                string
	Files                  []File
}

// File is a file's new content.
type File struct {
	// Entry is the file in the base. A new file has only a Path.
	Entry
	Content []byte
}

// Text is what a pull request says.
type Text struct{ Title, Body string }

// State is how far a pull request has come.
type State string

// The states.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// Request is a pull request.
type Request struct {
	Text
	Number int64
	URL    string
	State  State
	// Head is its last commit.
	Head   string
	Labels []string
}
