package python

import "testing"

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"k8SVersion": "k8_s_version", "forEach2X": "for_each2_x", "fetchSize": "fetch_size", "lambda": "lambda_", "aBC": "a_bc",
		"aBCd": "a_b_cd", "sizeGiB": "size_gib", "1St": "_1_st", "a$b": "a_b", "größeÄ": "größe_ä",
	} {
		if got := snake(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
