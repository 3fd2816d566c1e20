gputwin_unit_tests(gputwin_device)
gputwin_script_tests()
