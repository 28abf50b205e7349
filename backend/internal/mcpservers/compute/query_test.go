package compute

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var tableInputs = Inputs{
	Files: map[string]string{
		"/data/orders.csv":     "customer,item,count\nAda,Tea,3\nBo,Jam,2\nAda,Jam,2\n",
		"/data/price list.csv": "item;unit price;note\nTea;1,50;n/a\nJam;2,25;4\n",
	},
	Attachments: map[string]string{"sales.xlsx": "[Sheet: Q1]\nn\n1\n\n[Sheet: Q2]\nn\n2\n", "plan.txt": "not a table"},
}

func TestQueryTablesReturnsRows(t *testing.T) {
	for query, expected := range map[string]string{
		"SELECT SUM(count) AS n FROM orders WHERE customer = 'ada';":                     `[{"n":5}]`,
		"SELECT count / 2 AS n FROM orders.csv LIMIT 1":                                  `[{"n":1.5}]`,
		"SELECT SUM(count * `unit price`) AS n FROM orders JOIN price_list USING (item)": `[{"n":13.5}]`,
		"SELECT item FROM '/data/price list.csv' ORDER BY `unit price` DESC LIMIT 1":     `[{"item":"Jam"}]`,
		"SELECT Q1.n + Q2.n AS n FROM Q1, Q2":                                            `[{"n":3}]`,
		"SELECT item FROM orders WHERE customer IN ('Cy', 'orders')":                     `[]`,
	} {
		output, err := evaluateScript(fmt.Sprintf("queryTables(%q)", query), tableInputs)
		require.NoError(t, err, query)
		assert.Equal(t, expected, output, query)
	}
}

func TestQueryTablesNamesTheCauseOfAnError(t *testing.T) {
	filePath := filepath.Join(t.TempDir(), "copy.db")
	for query, expected := range map[string]string{
		`SELECT SUM("amount") FROM orders`:         "`orders` (`customer` TEXT, `item` TEXT, `count` REAL)",
		"SELECT * FROM invoices":                   "no such table: invoices",
		"SELECT SUM(note) FROM price_list":         `the column "note" has cells that are not numbers`,
		"VACUUM INTO '" + filePath + "'":           "one SELECT statement",
		"SELECT 1; ATTACH '" + filePath + "' AS a": "one SELECT statement",
	} {
		_, err := evaluateScript(fmt.Sprintf("queryTables(%q)", query), tableInputs)
		assert.ErrorContains(t, err, expected, query)
	}
	assert.NoFileExists(t, filePath)
}
