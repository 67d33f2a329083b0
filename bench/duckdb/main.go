// Command duckdb runs SQL on a DuckDB file and prints the column names and the rows, comma-separated.
// The benchmark runs it as a child so that DuckDB's CPU time and memory are its own.
package main

import (
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: duckdb FILE SQL")
	}
	db, err := sql.Open("duckdb", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(printRows(db, os.Args[2]), db.Close()); err != nil {
		log.Fatal(err)
	}
}

func printRows(db *sql.DB, statements string) error {
	rows, err := db.Query(statements)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	format := strings.TrimSuffix(strings.Repeat("%v,", len(columns)), ",") + "\n"
	fmt.Println(strings.Join(columns, ","))
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		fmt.Printf(format, values...)
	}
	return rows.Err()
}
