package main

import (
	"fmt"
	"strings"

	"github.com/cfnx/cfnx/internal/bench/workload"
)

// files are the inputs of a job, by name.
type files map[string]string

// A job is one command to time. Its first template is a.yaml, which the floor program parses.
type job struct {
	// name has a %d for the size.
	name string
	size int
	args string
	// inputs makes the files for a size.
	inputs func(size int) files
	// status is the expected exit status.
	status int
}

func one(template func(size int) string) func(int) files {
	return func(size int) files { return files{"a.yaml": template(size)} }
}

func two(template func(size, edit int) string) func(int) files {
	return func(size int) files { return files{"a.yaml": template(size, 0), "b.yaml": template(size, 1)} }
}

// scaled lets a workload's size be given in resources.
func scaled(resourcesPerUnit int, template func(size, edit int) string) func(int) files {
	return two(func(size, edit int) string { return template(size/resourcesPerUnit, edit) })
}

var (
	service = scaled(5, workload.Service)
	loops   = scaled(50, workload.Loops)
	flat    = two(workload.Flat)
)

// usualJobs are compared with the floor program, which only parses.
func usualJobs() (jobs []job) {
	for _, args := range []string{"expand a.yaml", "diff a.yaml b.yaml", "validate a.yaml"} {
		command, _, _ := strings.Cut(args, " ")
		jobs = append(jobs,
			job{"`" + command + "`, a small template (%d resources)", 10, args, service, 0},
			job{"`" + command + "`, a typical template (%d resources)", 100, args, service, 0},
			job{"`" + command + "`, nested loops (%d resources)", 500, args, loops, 0},
			job{"`" + command + "`, 900 KB with no loop (%d resources)", 460, args, flat, 0},
		)
	}
	return jobs
}

// growthJobs are run at their size and at ten times that.
func growthJobs() []job {
	withTargets := func(instances int) files {
		inputs := service(100)
		inputs["targets.yaml"] = workload.Targets(instances)
		return inputs
	}
	return []job{
		{"`expand`, %d looped resources", 500, "expand a.yaml", loops, 0},
		{"`expand`, %d long resources", 460, "expand a.yaml", flat, 0},
		{"`expand --annotate`, %d resources", 500, "expand a.yaml --annotate", loops, 0},
		{"`expand --keep-parameters`, %d resources", 500, "expand a.yaml --keep-parameters", service, 0},
		{"`expand`, %d JMESPath calls", 500, "expand a.yaml", one(workload.Queries), 0},
		{"`expand`, %d includes", 200, "expand a.yaml", includes, 0},
		{"`expand`, %d errors", 5000, "expand a.yaml", one(workload.Faults), 1},
		{"`expand`, one `Fn::Sub` of %d lines", 10_000, "expand a.yaml", one(workload.Script), 0},
		{"`explain --path`, %d resources", 500,
			"explain a.yaml --path Resources.t1s1f1.Properties.Value", loops, 0},
		{"`explain --error`, %d errors", 500, "explain a.yaml --error - <error.txt", errorsAndMessage, 1},
		{"`diff`, two lists of %d items", 5000, "diff a.yaml b.yaml", two(workload.List), 0},
		{"`diff`, %d renames", 500, "diff a.yaml b.yaml", two(workload.Queues), 0},
		{"`diff --base`, one change among %d templates", 1000, "diff --base HEAD", repository, 0},
		{"`validate --base`, one change among %d templates", 1000, "validate --base HEAD", repository, 0},
		{"`validate`, a folder of %d templates", 100, "validate .", folder, 0},
		{"`validate`, %d open switches", 15, "validate a.yaml", two(workload.Switches), 0},
		{"`diff`, %d open switches", 15, "diff a.yaml b.yaml", two(workload.Switches), 0},
		{"`validate`, %d nested stacks", 15, "validate a.yaml", application, 0},
		{"`diff`, %d nested stacks", 15, "diff a.yaml b.yaml", application, 0},
		{"`validate`, %d environments", 20, "validate", environments, 0},
		{"`validate`, %d stacks that import each other", 100, "validate .", chain, 0},
		{"`stacks`, %d stacks that import each other", 100, "stacks .", chain, 0},
		{"`init`, %d templates with parameter files", 100, "init --dry-run", withParameterFiles, 0},
		{"`scan` without the scanner's time, %d templates", 100, "scan --with sarif:./idle.sh .", withIdleScanner, 0},
		{"`validate --targets`, %d instances", 1000, "validate a.yaml --targets targets.yaml", withTargets, 0},
		{"`diff --targets`, %d instances", 1000, "diff a.yaml b.yaml --targets targets.yaml", withTargets, 0},
		{"`expand --keep-parameters --targets`, %d instances", 1000,
			"expand a.yaml --keep-parameters --targets targets.yaml", withTargets, 0},
	}
}

func includes(count int) files {
	inputs := files{"a.yaml": workload.Includes(count)}
	for i := range count {
		inputs[fmt.Sprintf("snippet%d.yaml", i)] = workload.Repeat(20, "Setting#: {Ref: AWS::Region}\n")
	}
	return inputs
}

func errorsAndMessage(count int) files {
	return files{
		"a.yaml": workload.Faults(count),
		"error.txt": "Transform AWS::LanguageExtensions failed with: Mappings not found in template " +
			"for key /sise7/Value on resourceType Custom::Thing",
	}
}

// repository also has b.txt, which is to replace a.yaml after the commit.
func repository(templates int) files {
	inputs := folder(templates)
	inputs["b.txt"] = workload.Service(20, 1)
	return inputs
}

func folder(templates int) files {
	inputs := files{"a.yaml": workload.Service(20, 0)}
	for i := range templates - 1 {
		withOwnNames := strings.ReplaceAll(workload.Service(4, i), "svc", fmt.Sprintf("s%dx", i))
		inputs[fmt.Sprintf("team%d/stack%d.yaml", i/50, i)] = withOwnNames
	}
	return inputs
}

func application(children int) files {
	inputs := two(workload.Parent)(children)
	for i := range children {
		inputs[fmt.Sprintf("child%d.yaml", i)] = workload.Service(4, i)
	}
	return inputs
}

func environments(count int) files {
	return files{"a.yaml": workload.Service(20, 0), "cfnx.yaml": workload.Project(count)}
}

func chain(stacks int) files {
	inputs := files{}
	for i := range stacks {
		inputs[fmt.Sprintf("stack%d.yaml", i)] = workload.Link(i)
	}
	return inputs
}

func withParameterFiles(templates int) files {
	inputs := files{}
	for i := range templates {
		inputs[fmt.Sprintf("team%d/template.yaml", i)] = workload.Service(4, i)
		for _, stage := range []string{"dev", "prod"} {
			inputs[fmt.Sprintf("team%d/%s.json", i, stage)] = `{"Parameters": {"Stage": "` + stage + `"}}`
		}
	}
	return inputs
}

func withIdleScanner(templates int) files {
	inputs := folder(templates)
	inputs["idle.sh"] = "#!/bin/sh\necho '{\"runs\": [{\"results\": []}]}'\n"
	return inputs
}
