// Command aws is a network, and a load-balanced container service that runs in it, in three environments.
package main

import (
	"example.com/examples/aws/generated/aws"

	"github.com/tfsynth/tfsynth/tf"
)

const region = "eu-west-1"

func main() {
	app := tf.NewApp()
	environment, _ := tf.Context[string](app, "environment")
	newStack := func(name string) *tf.Stack {
		s := app.Stack(name)
		s.SetBackend(tf.S3Backend{Bucket: "example-state", Key: environment + "/" + name, Region: region, UseLockfile: true})
		aws.New(s, "aws", aws.Args{Region: region})
		return s
	}

	net := network(newStack("network"))
	service(newStack("service"), net)

	tf.Visit(app, func(n tf.Node) {
		if n.Kind() == "resource" && n.Accepts("tags") {
			n.Apply(tf.Override("tags.Environment", environment))
		}
	})
	app.Main()
}
