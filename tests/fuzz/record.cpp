// A tuning record, and what `tune` makes of one.

#include "autoscheduler/record.h"

#include "tests/fuzz/target.h"

void fuzz(std::string_view input) {
    using namespace saltern::lab;
    require(!html_report(Record::read(file_of(input))).empty(), "the report is empty");
}
