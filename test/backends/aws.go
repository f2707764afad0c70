package backends

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// Region is the only one for which signatures hold.
	Region = "eu-west-1"
	// Role is the only one that STS lets Caller assume.
	Role = "arn:aws:iam::123456789012:role/attune"
)

// Identity is made-up AWS credentials.
type Identity struct{ AccessKey, SecretKey, SessionToken string }

var (
	// Caller is the identity in Environment.
	Caller = Identity{"AKIACALLER", "planted-caller-secret", "planted-caller-session"}
	// Assumed is what STS gives for Role.
	Assumed = Identity{"ASIAASSUMED", "planted-assumed-secret", "planted-assumed-session"}
)

// Environment returns NAME=value pairs that make a process the Caller, and keep
// the SDK away from this machine's files and from instance metadata.
func Environment(sts *httptest.Server) []string {
	return []string{
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_PROFILE=",
		"AWS_ACCESS_KEY_ID=" + Caller.AccessKey, "AWS_SECRET_ACCESS_KEY=" + Caller.SecretKey, "AWS_SESSION_TOKEN=" + Caller.SessionToken,
		"AWS_ENDPOINT_URL_STS=" + sts.URL,
	}
}

// NewSTS starts a server for AssumeRole. Close it.
func NewSTS() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !Caller.signed(r, "sts") || r.FormValue("Action") != "AssumeRole" || r.FormValue("RoleArn") != Role {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s</Message></Error></ErrorResponse>", html.EscapeString(fmt.Sprint(r.Header)))
			return
		}
		fmt.Fprintf(w, "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>"+
			"<SessionToken>%s</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>",
			Assumed.AccessKey, Assumed.SecretKey, Assumed.SessionToken, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	}))
}

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/[^,]+, ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)

// signed works the signature out from the request as it arrived. It does not use
// the SDK's signer, so that the two check each other.
func (who Identity) signed(r *http.Request, service string) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	parts, stamp := authorization.FindStringSubmatch(r.Header.Get("Authorization")), r.Header.Get("X-Amz-Date")
	if parts == nil || parts[1] != who.AccessKey || r.Header.Get("X-Amz-Security-Token") != who.SessionToken {
		return false
	}
	canonical := []string{r.Method, r.URL.EscapedPath(), strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20")}
	for name := range strings.SplitSeq(parts[2], ";") {
		value, implied := map[string]string{"host": r.Host, "content-length": strconv.Itoa(len(body))}[name]
		if !implied {
			value = strings.Join(r.Header.Values(name), ",")
		}
		canonical = append(canonical, name+":"+value)
	}
	canonical = append(canonical, "", parts[2], fmt.Sprintf("%x", sha256.Sum256(body)))
	scope := []string{fmt.Sprintf("%.8s", stamp), Region, service, "aws4_request"}
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, strings.Join(scope, "/"), sha256.Sum256([]byte(strings.Join(canonical, "\n"))))
	key := []byte("AWS4" + who.SecretKey)
	for _, part := range append(scope, toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key) == parts[3]
}
