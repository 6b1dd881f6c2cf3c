cmake_minimum_required(VERSION 3.21)
project(collector-checks LANGUAGES C)

find_package(sweepcheck REQUIRED)
enable_testing()

# Builds ./worker and gives CTest one test for each case. Name your collector after LIBRARIES, and
# add cases of your own to SOURCES. With -DSWEEPCHECK_SANITIZE_WORKERS=ON it has ASan and UBSan.
sweepcheck_add_worker(worker SOURCES adapter.c LIBRARIES)
