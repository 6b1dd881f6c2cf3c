"""`sweepcheck knockout`: which of a collector's barrier calls does the suite test?

    sites       C or C++ source -> its calls, and the source without one of them
    originals   changing the user's files, and never losing them
    programs    running the build and sweepcheck, and telling whether the worker's code changed
    trials      one site -> its outcome
    reasons     the file of sites that are explained
    command     the command line, the table and the exit status
"""
