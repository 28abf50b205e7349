//go:build linux

package main

import "studio/test/localsite"

// initialFiles is the content of the workspace before each task.
var initialFiles = map[string]string{
	"groceries.txt":       "oat milk\nlentils\nbasil\n",
	"contacts.csv":        "name,phone\nInes Varga,555-0142\nTom Okafor,555-0187\n",
	"spending.csv":        "item,euros\ntrain,38\nhotel,124\nlunch,17\n",
	"printer.ini":         "paper=A4\ncopies=1\nduplex=on\n",
	"scan001.txt":         "Bicycle warranty, valid for five years.\n",
	"recipes/pancakes.md": "# Pancakes\n\n240 g flour\n3 eggs\n450 ml milk\n",
	"recipes/goulash.md":  "# Goulash\n\nSimmer for 95 minutes.\n",
}

// listTasks returns the model-labelled tasks of the model section. siteURL serves the local site.
func listTasks(siteURL string) []task {
	newAnswerTask := func(name, prompt string, patterns ...string) task {
		return task{name: name, prompt: prompt, checkAnswer: newPatternCheck(patterns...)}
	}
	newFileTask := func(name, prompt, path, pattern string) task {
		return task{name: name, prompt: prompt, expectedFiles: map[string]string{path: pattern}}
	}
	return []task{
		{name: "time/one-city", prompt: "What time is it in Nairobi right now?", checkAnswer: newTimeCheck("Africa/Nairobi")},
		{
			name: "time/two-cities", prompt: "Tell me the current time in Tokyo and New York.",
			checkAnswer: newTimeCheck("Asia/Tokyo", "America/New_York"),
		},
		newAnswerTask("time/convert", "My call is at 14:00 Singapore time. What time is that in Kolkata?", `11:30`),

		newAnswerTask("fetch/article", "According to "+siteURL+localsite.Article+" how tall is the lighthouse?", `\b47\b`),
		newAnswerTask("fetch/json", "Check "+siteURL+localsite.Data+" and tell me how many boats there are.", `\b58\b`),
		newAnswerTask("fetch/timetable", "When does the ferry leave? It's on "+siteURL+localsite.Trail+"/ferry", `9:40`),

		newAnswerTask("read/list", "What's in groceries.txt?", `oat milk`, `lentils`, `basil`),
		newAnswerTask("read/lookup", "Look up Tom's phone number in contacts.csv.", `555-0187`),
		newAnswerTask("read/directory", "Which files are in my recipes folder?", `pancakes`, `goulash`),
		newAnswerTask("read/unnamed-file", "How long does my goulash recipe say to simmer it?", `\b95\b`),
		newAnswerTask("read/total", "How much did I spend in total, going by spending.csv?", `\b179\b`),
		newAnswerTask("read/german", "Wie viel Mehl brauche ich laut recipes/pancakes.md?", `\b240`),

		newFileTask("write/create", `Create reminder.txt with the text "Dentist on Friday".`, "reminder.txt", `^\W*Dentist on Friday\W*$`),
		newFileTask("write/append", "Add coffee to groceries.txt.", "groceries.txt", `^oat milk\nlentils\nbasil\n\W*coffee\s*$`),
		newFileTask("write/edit", "In printer.ini, change the number of copies to 3.", "printer.ini", `^paper=A4\ncopies ?= ?3\nduplex=on\s*$`),
		{
			name: "write/rename", prompt: "Rename scan001.txt to warranty.txt.",
			expectedFiles: map[string]string{"scan001.txt": absentFile, "warranty.txt": `^Bicycle warranty, valid for five years\.\s*$`},
		},
		newFileTask("write/copy", "Make a copy of printer.ini called printer.bak.", "printer.bak", `^paper=A4\ncopies=1\nduplex=on\s*$`),
		newFileTask("write/fetched-value", "Get the number of puffins from "+siteURL+localsite.Trail+"/island and save it in puffins.txt.",
			"puffins.txt", `\b312\b`),

		newAnswerTask("direct/capital", "What is the capital of Canada?", `Ottawa`),
		newAnswerTask("direct/translate", "How do you say 'thank you' in Italian?", `grazie`),
	}
}
