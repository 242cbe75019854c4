# Roman numerals, other bases and symnum
as.roman(c(1,14,0,4000,NA))
as.roman("xiv")+1L
as.integer(as.roman("MCM"))
format(as.roman(c(1,14)))
tools::toTitleCase(c("the quick fox of a dog: an end", "hello wORLD in USA vs. it is", "don't over-the-top"))
tools::file_ext(c("a.tar.gz","b"))
as.hexmode(c(1,255))
format(as.octmode(8:9))
formatUL(c("a","b"))
formatOL(letters[1:10],type="I")
symnum(cor(mtcars[,1:5]))
symnum(c(.001,.02,.5),cutpoints=c(0,.01,.05,1),symbols=c("**","*"," "),corr=FALSE)
symnum(c(TRUE,FALSE))
