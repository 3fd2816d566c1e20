gputwin_unit_tests(gputwin_report)
gputwin_script_tests()
