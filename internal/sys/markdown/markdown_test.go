package markdown

import "testing"

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"key_bytes":      "key_bytes",
		"_a_ *b*":        `\_a\_ \*b\*`,
		"a|b\r\nc":       `a\|b<br>c`,
		"<!-- END -->":   `\<!-- END --\>`,
		"[a](https://b)": `\[a\](https\://b)`,
		"@team #1":       "@&#8203;team #&#8203;1",
		"`a` &lt;":       "\\`a\\` \\&lt;",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"": "", "a\n<b>": "`a <b>`", "a` | b": "<code>a\\` \\| b</code>"} {
		if got := Code(text); got != want {
			t.Errorf("the code %q gives %q, want %q", text, got, want)
		}
	}
}
