library(magrittr)
1:4 %>% sum
1:4 %>% rev() %>% head(2)
2 %>% seq(1, 9, by = .)
1:3 %>% c(min(.), max(.))
1:3 %>% { c(min(.), max(.)) }
4 %>% (function(x) x + 1)
4 %>% base::sqrt()
cars %>% .$speed %>% mean
cars %>% .[1:2, ]
5 %>% invisible
stop("never run") %>% try(silent = TRUE) %>% class
x <- c(3, 1, 2)
x %<>% sort %>% multiply_by(2)
x
x[1] %<>% add(10)
x
1:2 %T>% print %>% sum
cars %$% cor(speed, dist)
f <- . %>% sqrt %>% round(1)
f(2)
f
list(a = 1:3) %>% use_series(a) %>% extract(2) %>% set_names("b")
cars %>% lm(dist ~ speed, data = .) %>% coef
