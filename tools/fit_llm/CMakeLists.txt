add_executable(fit_llm fit.c main.c samples.c)
target_link_libraries(fit_llm PRIVATE gputwin_formats gputwin_model)
