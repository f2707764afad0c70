package forge

import (
	"io"
	"net/http"
	"strings"
)

const (
	excerptSize = 512
	// maxTokenSize is read past an excerpt's end, so that a token across it is seen whole.
	maxTokenSize = 8 << 10
)

// Excerpt returns the start of an answer for the log, without the request's
// token: a forge or a proxy may repeat what it was sent.
func Excerpt(request *http.Request, answer io.Reader) string {
	start, _ := io.ReadAll(io.LimitReader(answer, excerptSize+maxTokenSize))
	_, authorization, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()
	text := string(start)
	for _, token := range []string{authorization, password, request.Header.Get("Private-Token")} {
		text = strings.ReplaceAll(text, token, strings.Repeat("x", len(token)))
	}
	return text[:min(len(text), excerptSize)]
}
