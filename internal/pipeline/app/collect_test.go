package app

import (
	"strings"
	"testing"
)

func TestCollectRefuses(t *testing.T) {
	files := map[string]string{"a.tf.json": "{}", "a.tf": "", "broken.tf.json": "{\n,"}
	for settings, want := range map[string]string{
		``:                                  `neither "app" nor "stacks"`,
		`"stacks": {"a": "a.tf"}`:           "is HCL",
		`"stacks": {"a": "gone.tf.json"}`:   `"gone.tf.json" of stack a does not exist`,
		`"stacks": {"a": "broken.tf.json"}`: "broken.tf.json:2",
		`"stacks": {"../a": "a.tf.json"}`:   "cannot be a stack's name",
		`"stacks": {"a": "a.tf.json", "A": "a.tf.json"}`: "differ only in case",
	} {
		if _, err := Collect(t.Context(), request(t, settings, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
