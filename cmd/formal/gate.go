package main

import (
	"context"
	"errors"

	"formal/internal/config"
	"formal/internal/gate"
	"formal/internal/lake"
	"formal/internal/outcome"
	"formal/internal/render"

	"github.com/spf13/pflag"
)

var stepsFormats = []string{"text", "json"}

func stepsFormat(flags *pflag.FlagSet) *string {
	return flags.String("format", "text", "print the results as `FORMAT`: text or json")
}

func (s *session) loadConfig() (root string, file *config.File, err error) {
	if root, err = lake.FindRoot(s.root); err == nil {
		file, err = config.Load(root)
	}
	return root, file, err
}

// runSteps runs a plan and prints its results.
func (s *session) runSteps(ctx context.Context, plan []gate.Step, format string) error {
	if err := render.ValidFormat(format, stepsFormats); err != nil {
		return err
	}
	report, err := gate.Run(ctx, outcome.Workspace{Progress: s.progress, Log: s.logger()}, plan)
	if err != nil {
		return err
	}
	s.endProgress()
	if format == "json" {
		err = s.printJSON(report)
	} else {
		err = render.Steps(s.stdout, report.Findings(), report.Rows(), report.Passed, report.Summary(), render.Options{Color: s.color()})
	}
	if err = errors.Join(err, report.Err()); err == nil && !report.Passed {
		return errFindings
	}
	return err
}

func (s *session) printJSON(value any) error {
	data, err := render.JSON(value)
	if err == nil {
		_, err = s.stdout.Write(data)
	}
	return err
}
