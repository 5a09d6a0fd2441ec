//go:build long

package synth_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestLongEveryArgumentOfAWS(t *testing.T) {
	checkEveryArgument(t, "terraform", "aws", "6.46.0", math.MaxInt, 50)
}

func TestLongEveryArgumentOfGoogle(t *testing.T) {
	checkEveryArgument(t, "tofu", "google", "7.33.0", math.MaxInt, 50)
}

func TestLongOldestGoogle(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine string) {
		checkAgainstEveryVersion(t, engine, "google", strings.Fields("3.90.0 4.0.0 4.5.0 4.10.0 4.14.0 4.19.0 4.25.0 4.40.0 7.33.0"),
			`{"resource": {"google_storage_bucket": {"a": {"name": "abc", "location": "EU"}}}}`,
			`{"resource": {"google_storage_bucket": {"a": {"name": "abc", "location": "EU", "public_access_prevention": "enforced"}}}}`,
			`{"resource": {"google_certificate_manager_dns_authorization": {"a": {"name": "a", "domain": "example.test"}}}}`,
			`{"resource": {"google_compute_network": {"a": {"name": "a"}}},
		"output": {"o": {"value": "${google_compute_network.a.internal_ipv6_range}"}}}`)
	})
}

func TestLongTruePlans(t *testing.T) { checkTruePlans(t, 60) }
