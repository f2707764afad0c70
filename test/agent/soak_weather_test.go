package agent_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"
)

// weather stands between the agents and the API server, and spoils reads, writes
// and watches at random.
type weather struct {
	mu     sync.Mutex
	random *rand.Rand
	stormy bool
	failed int
	// writesLeft counts down to the leader's death.
	writesLeft int
	// drivers names who wrote to pods and records, again each time that it takes over.
	drivers []string
	// flowing is closed unless watches are stalled.
	flowing chan struct{}
	watches map[*watchBody]struct{}
	// expired holds the paths whose next watch is told that it is too old.
	expired map[string]bool
}

func newWeather(seed uint64) *weather {
	w := &weather{
		random: rand.New(rand.NewPCG(seed, 1)), flowing: make(chan struct{}),
		watches: map[*watchBody]struct{}{}, expired: map[string]bool{},
	}
	close(w.flowing)
	return w
}

// luck is what happens to one request.
type luck int

const (
	conflicted luck = iota
	throttled
	// toldToWait is a 429 with Retry-After, which the client sits out and repeats.
	toldToWait
	broken
	delayed
	answerLost
	// The rest are not drawn.
	spared
	unsent
	tooOld
)

var discoveryPath = regexp.MustCompile(`^/(version|api(/v1)?|apis(/[^/]+){0,2})/?$`)

// In a storm, each bad luck comes once in so many requests.
const writeOdds, readOdds = 20, 80

// slowReply spans several of the soak's looks, each of which moves the clock on.
const slowReply = time.Second

func (w *weather) draw(from *replica, request *http.Request) luck {
	w.mu.Lock()
	defer w.mu.Unlock()
	path, writes := request.URL.Path, request.Method != http.MethodGet
	drives := writes && (strings.Contains(path, "/pods/") || strings.Contains(path, "/attuneworkloads/"))
	if drives && !from.killed.Load() {
		w.drivers = slices.Compact(append(w.drivers, from.name))
	}
	switch {
	case from.killed.Load():
		return unsent
	case isWatch(request) && w.expired[path]:
		delete(w.expired, path)
		return tooOld
	case discoveryPath.MatchString(path):
		// An agent that cannot use discovery exits, and leaves the retry to its kubelet.
		return spared
	case drives && w.writesLeft > 0:
		if w.writesLeft--; w.writesLeft == 0 {
			from.killed.Store(true)
			return []luck{unsent, answerLost}[w.random.IntN(2)]
		}
	}
	drawn := luck(w.random.IntN(readOdds))
	if writes {
		drawn %= writeOdds
	}
	if !w.stormy || drawn > answerLost || drawn == conflicted && !writes {
		return spared
	}
	if drawn != delayed {
		w.failed++
	}
	return drawn
}

func (w *weather) around(from *replica) transport.WrapperFunc {
	return func(next http.RoundTripper) http.RoundTripper { return w.wrap(from, next) }
}

func (w *weather) wrap(from *replica, next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		switch w.draw(from, request) {
		case unsent:
			return nil, errInjected
		case conflicted:
			return refusalOf(request, http.StatusConflict, metav1.StatusReasonConflict)
		case throttled:
			return refusalOf(request, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
		case toldToWait:
			response, err := refusalOf(request, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
			response.Header.Set("Retry-After", "1")
			return response, err
		case broken:
			return refusalOf(request, http.StatusInternalServerError, metav1.StatusReasonInternalError)
		case tooOld:
			return refusalOf(request, http.StatusGone, metav1.StatusReasonExpired)
		case answerLost:
			if response, err := next.RoundTrip(request); err == nil {
				response.Body.Close()
			}
			return nil, errInjected
		case delayed:
			defer time.Sleep(slowReply)
		default:
		}
		response, err := next.RoundTrip(request)
		if err == nil && isWatch(request) {
			response.Body = w.follow(from, request, response.Body)
		}
		return response, err
	})
}

func isWatch(request *http.Request) bool { return request.URL.Query().Get("watch") == "true" }

func refusalOf(request *http.Request, code int32, reason metav1.StatusReason) (*http.Response, error) {
	body, err := json.Marshal(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: errInjected.Error(),
	})
	return &http.Response{
		StatusCode: int(code), Request: request,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body)),
	}, err
}

// watchBody is an open watch, whose events can be held up or lost.
type watchBody struct {
	io.ReadCloser

	weather *weather
	owner   *replica
	path    string
	ended   <-chan struct{}
	end     context.CancelFunc
}

func (w *weather) follow(from *replica, request *http.Request, body io.ReadCloser) *watchBody {
	ctx, cancel := context.WithCancel(request.Context())
	watch := &watchBody{ReadCloser: body, weather: w, owner: from, path: request.URL.Path, ended: ctx.Done(), end: cancel}
	w.locked(func() { w.watches[watch] = struct{}{} })
	return watch
}

func (b *watchBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	var flowing <-chan struct{}
	b.weather.locked(func() { flowing = b.weather.flowing })
	select {
	case <-flowing:
	case <-b.ended:
	}
	select {
	case <-b.ended:
		return 0, io.ErrUnexpectedEOF
	default:
		return count, err
	}
}

func (b *watchBody) Close() error {
	b.end()
	b.weather.locked(func() { delete(b.weather.watches, b) })
	return b.ReadCloser.Close()
}

// stallWatches holds up every event until release is called.
func (w *weather) stallWatches() (release func()) {
	flowing := make(chan struct{})
	w.locked(func() { w.flowing = flowing })
	return func() { close(flowing) }
}

// dropWatches cuts every watch. Half of them cannot resume, and must list again.
func (w *weather) dropWatches() {
	var open []*watchBody
	w.locked(func() {
		for watch := range w.watches {
			open, w.expired[watch.path] = append(open, watch), w.random.IntN(2) == 0
		}
	})
	for _, watch := range open {
		_ = watch.Close()
	}
}

// killAtWrite has the leader die at its nth write from now, or never for 0.
func (w *weather) killAtWrite(nth int) { w.locked(func() { w.writesLeft = nth }) }

func (w *weather) watchesOf(r *replica) (count int) {
	w.locked(func() {
		for watch := range w.watches {
			if watch.owner == r {
				count++
			}
		}
	})
	return count
}

func (w *weather) succession() (drivers []string) {
	w.locked(func() { drivers = slices.Clone(w.drivers) })
	return drivers
}

func (w *weather) setStormy(stormy bool) { w.locked(func() { w.stormy = stormy }) }

func (w *weather) failures() (count int) {
	w.locked(func() { count = w.failed })
	return count
}

func (w *weather) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}
