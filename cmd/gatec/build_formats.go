package main

import (
	"cmp"
	"errors"

	"gatec/compiler"
	"gatec/compiler/finding"
	"gatec/internal/render"
	"gatec/sqlgen"
	"gatec/sqlgen/dbt"
	"gatec/sqlgen/sqlfiles"
)

// The formats of build that choose what it writes. It reports on them in text.
const (
	viewsFormat render.Format = "views"
	dbtFormat   render.Format = "dbt"
)

// buildJob is what build has been asked to write.
type buildJob struct {
	sqlfiles.Build
	project *compiler.Project
	feeds   []*compiler.Feed
	// engine, if not empty, stands for that of every connection.
	engine string
}

// buildWriter writes a job's files, which it may do only if the job gave no findings.
type buildWriter func() ([]sqlfiles.File, error)

func (job *buildJob) prepare(format render.Format) (buildWriter, []finding.Finding, error) {
	switch format {
	case viewsFormat:
		return job.views()
	case dbtFormat:
		return job.dbtProject()
	default:
		return job.scripts()
	}
}

func (job *buildJob) targetEngine(feed *compiler.Feed) string {
	return cmp.Or(job.engine, feed.Target.Connection.Engine)
}

func (job *buildJob) scripts() (_ buildWriter, findings []finding.Finding, err error) {
	for _, feed := range job.feeds {
		findings = append(findings, sqlgen.CheckLoad(feed, job.targetEngine(feed))...)
	}
	if job.engine != "" && len(findings) == 0 {
		if job.Dialect, err = sqlgen.Lookup(job.engine); err != nil {
			return nil, nil, err
		}
		for _, feed := range job.feeds {
			findings = append(findings, sqlgen.CheckFor(feed, job.Dialect, job.Dialect)...)
		}
	}
	return func() ([]sqlfiles.File, error) { return job.Run(job.feeds) }, findings, nil
}

func (job *buildJob) views() (_ buildWriter, findings []finding.Finding, err error) {
	dialects := map[*compiler.Feed]sqlgen.Queries{}
	for _, feed := range job.feeds {
		if dialects[feed], err = sqlgen.LookupQueries(job.targetEngine(feed)); err != nil {
			return nil, nil, err
		}
		findings = append(findings, sqlgen.CheckViews(feed, dialects[feed], job.project.Feeds)...)
	}
	job.Files = func(feed *compiler.Feed) []sqlgen.File { return sqlgen.ViewFiles(feed, dialects[feed]) }
	return func() ([]sqlfiles.File, error) { return job.Run(job.feeds) }, findings, nil
}

func (job *buildJob) dbtProject() (buildWriter, []finding.Finding, error) {
	if len(job.feeds) == 0 {
		return nil, nil, errors.New("there is no feed to make a dbt project of")
	}
	_, findings, err := job.views()
	if err != nil || len(findings) > 0 {
		return nil, findings, err
	}
	d, err := sqlgen.LookupQueries(job.targetEngine(job.feeds[0]))
	if err != nil {
		return nil, nil, err
	}
	project := dbt.New(job.project.Feeds, job.feeds[0].Target.Connection, d)
	for _, feed := range job.feeds {
		findings = append(findings, project.Check(feed)...)
	}
	return func() ([]sqlfiles.File, error) { return job.RunDBT(project, job.feeds) }, findings, nil
}
