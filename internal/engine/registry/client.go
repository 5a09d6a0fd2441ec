// Package registry lists the versions of modules and providers, by the engines' own protocols and settings.
package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/engine/cliconfig"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Limits on a lookup. docs/registry-modules.md states them.
const (
	defaultTimeout = 10 * time.Second
	maxRetries     = 3
	longestWait    = 30 * time.Second
	maxReply       = 32 << 20
	// timeoutVariable is the engines' own setting for the same thing.
	timeoutVariable = "TF_REGISTRY_CLIENT_TIMEOUT"
)

// Client talks to registries. It is safe for concurrent use.
type Client struct {
	config  *cliconfig.Config
	timeout time.Duration

	// answers has a function for each question, which asks only once.
	answers sync.Map
}

func askOnce[T any](c *Client, question any, ask func() (T, error)) (T, error) {
	answer, _ := c.answers.LoadOrStore(question, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}

// New makes a client. Proxy and CA settings come from the environment, as they do for the engines.
func New(config *cliconfig.Config) *Client {
	c := &Client{config: config, timeout: defaultTimeout}
	if seconds, err := strconv.Atoi(config.Env.Get(timeoutVariable)); err == nil && seconds > 0 {
		c.timeout = time.Duration(seconds) * time.Second
	}
	return c
}

// errNotFound is a 404, whose meaning depends on what was asked.
var errNotFound = errors.New("404 Not Found")

// getJSON decodes a reply into target, and returns the URL that answered after redirects.
// Owner, if set, is the host whose token is meant for location, by its discovery document or by the user's host block.
func (c *Client) getJSON(ctx context.Context, location *url.URL, owner string, target any) (*url.URL, error) {
	client := &retryablehttp.Client{
		HTTPClient:   &http.Client{Timeout: c.timeout, Transport: authorizer{config: c.config, origin: location, owner: owner}},
		RetryMax:     maxRetries,
		RetryWaitMin: 200 * time.Millisecond, RetryWaitMax: longestWait,
		CheckRetry: shouldRetry, Backoff: backoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "tfsynth")
	// Reading the body is part of the attempt, so that a connection which breaks half way is tried again.
	var body []byte
	request.SetResponseHandler(func(response *http.Response) (err error) {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
		return err
	})
	response, err := client.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil {
		return nil, c.transportError(ctx, location, err)
	}
	location = response.Request.URL
	owner = cmp.Or(owner, location.Host)
	if err := statusError(response, owner); err != nil {
		_, helperErr := c.config.Token(ctx, owner) // it may be why the registry refuses
		return nil, errors.Join(err, helperErr)
	}
	switch {
	case len(body) > maxReply:
		return nil, diag.Errorf("", "the reply of %s is larger than the limit of %d MiB", show(location), maxReply>>20)
	case len(bytes.TrimSpace(body)) == 0:
		return nil, diag.Errorf("", "%s sent an empty reply", show(location)).WithFix("check that this host is a Terraform registry")
	case json.Unmarshal(body, target) != nil:
		return nil, diag.Errorf("", "%s sent a malformed reply: it is not the JSON that the registry protocol describes", show(location)).
			WithFix("check that this host is a Terraform registry, and that no proxy or login page answers for it")
	}
	return location, nil
}

// authorizer picks the token anew for each request, so a redirect never carries one to another host.
type authorizer struct {
	config *cliconfig.Config
	origin *url.URL
	owner  string
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	var hosts []string
	if a.owner != "" && request.URL.Scheme == a.origin.Scheme && request.URL.Host == a.origin.Host {
		hosts = append(hosts, a.owner)
	}
	if request.URL.Scheme == "https" {
		hosts = append(hosts, request.URL.Host)
	}
	for _, host := range hosts {
		// As with the engines, a helper that fails does not keep us from a registry that needs no token.
		if token, _ := a.config.Token(request.Context(), host); token != "" {
			request = request.Clone(request.Context())
			request.Header.Set("Authorization", "Bearer "+token)
			break
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if ctx.Err() != nil || os.IsTimeout(err) {
		return false, ctx.Err()
	}
	if err != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, nil, err) // which knows what will not mend itself, such as a bad certificate
	}
	busy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
	return busy && retryAfter(response) <= longestWait, nil
}

func backoff(shortest, _ time.Duration, attempt int, response *http.Response) time.Duration {
	if response == nil {
		return shortest << attempt
	}
	return max(shortest<<attempt, retryAfter(response))
}

func retryAfter(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// statusError never quotes the server, which could echo a token.
func statusError(response *http.Response, owner string) error {
	location := response.Request.URL
	status := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	d := diag.Errorf("", "%s answered %s", show(location), status)
	switch wait := retryAfter(response); {
	case response.StatusCode == http.StatusOK:
		return nil
	case response.StatusCode == http.StatusNotFound:
		return errNotFound
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		const fix = "give it a valid token: set %s, or add a credentials block for %q to the CLI configuration"
		return d.WithFix(fix, cliconfig.TokenVariable(owner), owner)
	case wait > longestWait:
		return d.WithFix("it asks to wait %s; try again then", wait.Round(time.Second))
	}
	return d.WithFix("try again later")
}

func (c *Client) transportError(ctx context.Context, location *url.URL, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if os.IsTimeout(err) {
		return diag.Errorf("", "%s timed out: no full answer within %s", show(location), c.timeout).
			WithFix("try again, or allow more seconds with %s", timeoutVariable)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return diag.Errorf("", "cannot reach %s: %s", show(location), secret.InURLs(err.Error())).
		WithFix("check the host's name and the network; HTTPS_PROXY and SSL_CERT_FILE are honoured")
}

func show(location *url.URL) string { return location.Scheme + "://" + location.Host + location.Path }
