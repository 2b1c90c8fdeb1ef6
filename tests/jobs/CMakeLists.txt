shapedex_test(jobs shapedex-job-tests)
shapedex_script_tests(jobs)
