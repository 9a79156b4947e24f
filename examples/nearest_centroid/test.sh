#!/bin/sh
# Runs one test of the example: test.sh PROGRAM DATA_DIRECTORY CASE. Exits with 77 if the data set is not there.
set -eu
program=$1 data=$2 case=$3
images=train-images-idx3-ubyte.gz
[ -f "$data/$images" ] || exit 77

copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
cp "$data"/*.gz "$copy"

refused_with() {
  status=0
  message=$("$program" "$copy" 2>&1) || status=$?
  echo "$message"
  [ "$status" = 1 ] && echo "$message" | grep -q "$1"
}

case $case in
  agrees_with_numpy)
    # Two lines for the host, and two for a GPU.
    lines=$("$program" "$copy")
    echo "$lines"
    echo "$lines" | grep -q 'nearest neighbour'
    ! echo "$lines" | grep -qvE '(centroid: 6768|neighbour: 8497) of 10000 right'
    ;;
  names_a_missing_file)
    rm "$copy/$images"
    refused_with "$images: No such file"
    ;;
  names_a_file_of_another_format)
    echo 'Not found' >"$copy/$images"
    refused_with "$images: not an IDX file"
    ;;
  names_a_truncated_file)
    head -c 100000 "$data/$images" >"$copy/$images"
    refused_with "$images: unexpected end of file"
    ;;
  names_labels_that_do_not_fit)
    cp "$data/t10k-labels-idx1-ubyte.gz" "$copy/train-labels-idx1-ubyte.gz"
    refused_with '10000 labels for 60000 images'
    ;;
  *) exit 2 ;;
esac
