gputwin_unit_tests(gputwin_launch)
gputwin_script_tests()
