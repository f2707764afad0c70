package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// budgetBytes is the memory that all the answers being read may take together,
// whatever the number of backends.
const budgetBytes = 48 << 20

var errOverBudget = errors.New("it was the largest of the answers being read, which together took too much memory")

// answers is the process's one budget.
var answers = budget{accounts: map[*account]struct{}{}}

// budget cuts off the largest answer when it is spent. Waiting for room would let
// one slow backend hold up all others.
type budget struct {
	mu       sync.Mutex
	held     int
	accounts map[*account]struct{}
}

// account is what one request's answer holds.
type account struct {
	held   int
	cancel context.CancelCauseFunc
}

type accountKey struct{}

// open returns a context to which Hold can charge, and the function that frees it.
func (b *budget) open(ctx context.Context) (charged context.Context, free func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	a := &account{cancel: cancel}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accounts[a] = struct{}{}
	return context.WithValue(ctx, accountKey{}, a), func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.close(a, nil)
	}
}

func (b *budget) close(a *account, cause error) {
	delete(b.accounts, a)
	b.held, a.held = b.held-a.held, 0
	a.cancel(cause)
}

func (b *budget) charge(a *account, amount int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, open := b.accounts[a]; open {
		a.held, b.held = a.held+amount, b.held+amount
	}
	for b.held > budgetBytes {
		largest := a
		for other := range b.accounts {
			if other.held > largest.held {
				largest = other
			}
		}
		b.close(largest, errOverBudget)
	}
	if _, open := b.accounts[a]; !open {
		return errOverBudget
	}
	return nil
}

// Hold charges some bytes of memory to the request that a Pacer runs with this
// context, or gives them back if the amount is negative. After an error the request
// must stop, and the Pacer reports it as too large.
func Hold(ctx context.Context, amount int) error {
	if a, ok := ctx.Value(accountKey{}).(*account); ok {
		return answers.charge(a, amount)
	}
	return nil
}

// ReadAll reads a whole body within the budget.
func ReadAll(ctx context.Context, body io.Reader) ([]byte, error) {
	const piece = 64 << 10
	var all bytes.Buffer
	for {
		held := all.Cap()
		_, err := io.CopyN(&all, body, piece)
		switch over := Hold(ctx, all.Cap()-held); {
		case over != nil:
			return nil, over
		case errors.Is(err, io.EOF):
			return all.Bytes(), nil
		case err != nil:
			return nil, err
		}
	}
}
