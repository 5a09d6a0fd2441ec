package testenv

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// S3 is a real MinIO server on loopback, with one bucket.
type S3 struct {
	t       testing.TB
	address string
}

const (
	s3User     = "tester"
	s3Password = "hunter2-hunter2"
	s3Region   = "us-east-1"
	s3Bucket   = "states"
)

// S3Credentials are the variables that let an engine in.
var S3Credentials = []string{"AWS_ACCESS_KEY_ID=" + s3User, "AWS_SECRET_ACCESS_KEY=" + s3Password}

// StartS3 starts one.
func StartS3(t testing.TB) *S3 {
	NeedsTools(t)
	s := &S3{t, freeAddress(t)}
	dir := t.TempDir()
	cmd := exec.Command(Tool("bin", "minio"), "server", "--quiet", "--address", s.address, dir+"/data")
	cmd.Env = []string{
		"HOME=" + dir,
		"MINIO_ROOT_USER=" + s3User,
		"MINIO_ROOT_PASSWORD=" + s3Password,
		"MINIO_UPDATE=off",
		"MINIO_BROWSER=off",
	}
	serve(t, cmd, func() bool {
		status, _ := s.request(http.MethodPut, "/"+s3Bucket)
		return status == http.StatusOK
	})
	return s
}

// Backend returns the place of a key.
func (s *S3) Backend(key string) Backend {
	settings := map[string]any{
		"bucket":                      s3Bucket,
		"key":                         key,
		"region":                      s3Region,
		"endpoints":                   map[string]string{"s3": "http://" + s.address},
		"use_path_style":              true,
		"workspace_key_prefix":        "of-" + key,
		"skip_credentials_validation": true,
		"skip_metadata_api_check":     true,
		"skip_requesting_account_id":  true,
	}
	return Backend{Type: "s3", Settings: settings, Read: func(workspace string) []byte {
		object := key
		if workspace != "default" {
			object = settings["workspace_key_prefix"].(string) + "/" + workspace + "/" + key
		}
		status, body := s.request(http.MethodGet, "/"+s3Bucket+"/"+object)
		if status == http.StatusOK {
			return body
		}
		if status != http.StatusNotFound {
			s.t.Errorf("reading %s: %d %s", object, status, body)
		}
		return nil
	}}
}

// request signs by AWS's Signature Version 4. The path must need no escaping.
func (s *S3) request(method, path string) (status int, body []byte) {
	const payload, signed = "UNSIGNED-PAYLOAD", "host;x-amz-content-sha256;x-amz-date"
	now := time.Now().UTC().Format("20060102T150405Z")
	scope := []string{now[:8], s3Region, "s3", "aws4_request"}
	canonical := fsutil.Digest([]byte(strings.Join([]string{
		method, path, "", "host:" + s.address, "x-amz-content-sha256:" + payload, "x-amz-date:" + now, "", signed, payload,
	}, "\n")))
	signature := []byte("AWS4" + s3Password)
	toSign := strings.Join([]string{"AWS4-HMAC-SHA256", now, strings.Join(scope, "/"), canonical}, "\n")
	for _, part := range append(scope, toSign) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(part))
		signature = mac.Sum(nil)
	}
	request, _ := http.NewRequest(method, "http://"+s.address+path, nil)
	request.Header.Set("X-Amz-Content-Sha256", payload)
	request.Header.Set("X-Amz-Date", now)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+s3User+"/"+strings.Join(scope, "/")+
		", SignedHeaders="+signed+", Signature="+hex.EncodeToString(signature))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	body, _ = io.ReadAll(response.Body)
	return response.StatusCode, body
}
