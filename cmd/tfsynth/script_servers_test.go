package main

import (
	"fmt"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

// states start | show NAME | drop NAME | hold NAME | release NAME | await-unlock NAME | await-refusals N
// runs a server for the http backend at $STATES. Show prints a state.
func statesCommand(ts *testscript.TestScript, args []string) {
	s := state(ts)
	switch args[0] {
	case "start":
		s.states = testenv.NewHTTPStates()
		ts.Defer(s.states.Close)
		ts.Setenv("STATES", s.states.URL)
	case "show":
		fmt.Fprintf(ts.Stdout(), "%s", s.states.State(args[1]))
	case "drop":
		s.states.Drop(args[1])
	case "hold", "release":
		s.states.Hold(args[1], args[0] == "hold")
	case "await-unlock":
		await(ts, "the lock of "+args[1], func() bool { return !s.states.Locked(args[1]) })
	case "await-refusals":
		n, err := strconv.Atoi(args[1])
		ts.Check(err)
		await(ts, "someone to ask for a lock", func() bool { return s.states.Refusals() >= n })
	default:
		ts.Fatalf("states has no command %q", args[0])
	}
}

// hcp start | runs | upload
// runs a stand-in for HCP Terraform at the host $HCP. Runs prints those since the last call, and upload the files of the last one.
func hcpCommand(ts *testscript.TestScript, args []string) {
	s := state(ts)
	switch args[0] {
	case "start":
		var err error
		s.hcp, err = s.home.StartHCP()
		ts.Check(err)
		ts.Defer(s.hcp.Close)
		ts.Setenv("HCP", s.hcp.Host())
		ts.Setenv("SSL_CERT_FILE", s.home.Certificate())
	case "runs":
		fmt.Fprint(ts.Stdout(), s.hcp.Runs())
	case "upload":
		fmt.Fprint(ts.Stdout(), s.hcp.Uploaded())
	default:
		ts.Fatalf("hcp has no command %q", args[0])
	}
}

// registry start | stop | publish ADDRESS DIR VERSION... | folder ADDRESS FOLDER | configure TOKEN FAULT | listings N
// | provider TYPE VERSION... | elsewhere TYPE VERSION | fail PATTERN | downloads N
func registryCommand(ts *testscript.TestScript, args []string) {
	s := state(ts)
	switch args[0] {
	case "start":
		var err error
		s.registry, err = s.home.StartRegistry()
		ts.Check(err)
		ts.Defer(s.registry.Close)
		ts.Setenv("REGISTRY", s.registry.Host())
		ts.Setenv("SSL_CERT_FILE", s.home.Certificate())
	case "stop":
		s.registry.Close()
	case "publish":
		for _, version := range args[3:] {
			ts.Check(s.registry.Publish(args[1], version, ts.MkAbs(args[2])))
		}
	case "folder":
		s.registry.PlaceIn(args[1], args[2])
	case "configure":
		s.registry.Configure(args[1], args[2])
	case "listings":
		if n := s.registry.Listings(); args[1] != "reset" && strconv.Itoa(n) != args[1] {
			ts.Fatalf("%d listings, want %s", n, args[1])
		}
	case "provider", "elsewhere":
		for _, version := range args[2:] {
			ts.Check(s.registry.PublishProvider(args[1], version, args[0] == "provider"))
		}
	case "fail":
		s.registry.FailDownloads(args[1])
	case "downloads":
		if n := s.registry.Downloads(); args[1] != "reset" && strconv.Itoa(n) != args[1] {
			ts.Fatalf("%d downloads, want %s", n, args[1])
		}
	default:
		ts.Fatalf("registry has no command %q", args[0])
	}
}
