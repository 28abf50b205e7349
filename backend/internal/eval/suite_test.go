package eval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBuiltInHalvesAreBalanced(t *testing.T) {
	suite, err := LoadSuite()
	require.NoError(t, err)
	counts := map[string]map[string]int{"tune": {}, "report": {}}
	for _, task := range suite.Tasks {
		counts[task.Half]["all"]++
		counts[task.Half][task.Category]++
		counts[task.Half]["set "+task.SetName]++
	}
	assert.GreaterOrEqual(t, len(suite.Tasks), 80)
	for name, count := range counts["tune"] {
		assert.InDelta(t, count, counts["report"][name], 1, name)
	}
	assert.Zero(t, counts["tune"]["set database"])
	assert.Positive(t, counts["report"]["set database"])
}

func TestTheAdditionalTuningTasksLoad(t *testing.T) {
	suite, err := LoadSuite("testdata/more_tuning.yaml")
	require.NoError(t, err)
	assert.Len(t, suite.Tasks, 48)
}

func TestLoadSuiteNamesTheCauseOfAnError(t *testing.T) {
	const task = "{id: a/b, set: files, turns: [x], answer: [x]}"
	for expected, text := range map[string]string{
		`unknown field "anwser"`:   "tasks: [{id: a/b, anwser: [x]}]",
		"must be CATEGORY/NAME":    "tasks: [{id: ../b}]",
		"is used twice":            "tasks: [" + task + ", " + task + "]",
		`set "other" is not one`:   "tasks: [{id: a/b, set: other}]",
		"has no turns":             "tasks: [{id: a/b, set: files}]",
		"every run would pass":     "tasks: [{id: a/b, set: files, turns: [x]}]",
		`pattern "(" is invalid`:   `tasks: [{id: a/b, answer: ["("]}]`,
		"must be a quoted string":  "tasks: [{id: a/b, answer: [[x]]}]",
		`"mail" is not defined`:    "sets: {own: {servers: [mail]}}",
		"is outside the workspace": "sets: {own: {files: {../x: text}}}",
		"must be tune or report":   "half: third",
	} {
		_, err := loadSuiteText(t, text)
		assert.ErrorContains(t, err, expected)
	}
}

func TestFilterSelectsTasks(t *testing.T) {
	tasks := []Task{
		{ID: "a/1", Category: "a", SetName: "x"},
		{ID: "a/2", Category: "a", SetName: "y"},
		{ID: "a/3", Category: "a", SetName: "x"},
		{ID: "b/1", Category: "b", SetName: "y"},
	}
	assignHalves(tasks, "")
	for expected, filter := range map[string]Filter{
		"a/1 a/3 b/1 ": {Half: "tune"},
		"a/1 b/1 ":     {Limit: 1},
		"a/2 b/1 ":     {Sets: []string{"y"}},
		"a/3 ":         {Categories: []string{"a"}, IDPattern: "3|b"},
	} {
		selected, err := filter.Apply(tasks)
		require.NoError(t, err)
		actual := ""
		for _, task := range selected {
			actual += task.ID + " "
		}
		assert.Equal(t, expected, actual)
	}
	for expected, filter := range map[string]Filter{
		`no category "c"; choose from a, b`: {Categories: []string{"c"}},
		`no server set "z"`:                 {Sets: []string{"z"}},
		"id pattern is invalid":             {IDPattern: "("},
		"no task matches":                   {IDPattern: "4"},
	} {
		_, err := filter.Apply(tasks)
		assert.ErrorContains(t, err, expected)
	}
}
