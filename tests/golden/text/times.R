# Times, time zones and durations
fails <- function(code) tryCatch(code, error = function(e) cat("Error:", conditionMessage(e), "\n"))
d <- as.Date("2020-01-31") + 0:2
df <- data.frame(d)
p <- as.POSIXct(c("2020-03-08 01:30:00","2020-07-01 12:00:05.5",NA),tz="America/New_York")
p
dput(p)
dput(as.POSIXlt(p))
dput(as.POSIXlt(d))
dput(as.POSIXct(d))
dput(strptime("2020-01-01","%F"))
dput(strptime("2020-01-01","%F",tz="UTC"))
dput(as.POSIXlt(.POSIXct(0)))
dput(as.POSIXct("2020-01-01"))
dput(as.POSIXct(0))
as.character(p)
format(p,digits=2)
format(p,"%OS3")
format(p,tz="UTC",usetz=TRUE)
summary(p)
summary(data.frame(p))
p[0]
as.POSIXlt(p)[0]
p-p[1]
diff(p)
p+3600
trunc(p,"days")
class(round(p,"hours"))
as.Date(as.POSIXct("2020-01-01 23:00",tz="America/New_York"))
dput(c(p,p[1]))
dput(range(p,na.rm=TRUE))
seq(p[1],by="DSTday",length.out=2)
seq(p[1],by="day",length.out=2)
dput(seq(p[1],by="month",length.out=2))
cut(p,"month")
cut(p[1]+3600*0:2,"hour")
cut(p[1]+3600*0:2,2)
julian(p)
as.POSIXct("2020-03-08 02:30",tz="America/New_York")
as.POSIXct("2020-11-01 01:30",tz="America/New_York")
as.POSIXct("2020-01-01T10:00:00")
ISOdate(2020,1:2,30)
format(as.POSIXct("2020-01-01 10:00"))
as.POSIXct("2020-01-01 24:00:00")
as.POSIXct(p,tz="UTC")
t <- as.difftime(c(a=30,b=90.5),units="mins")
t
dput(t)
format(t)
summary(t)
summary(data.frame(t))
mean(t)
t*2
fails(t*t)
fails(2/t)
t>60
as.numeric(t,units="hours")
as.difftime("01:30:00")
fails(as.difftime(1))
round(t)
fails(sqrt(t))
c(t,as.difftime(1,units="hours"))
t[0]
difftime("2020-01-02","2020-01-01")
sum(t)
max(t,as.difftime(1,units="hours"))
as.character(t)
t[1]
fails(t %% 7)
str(d)
str(p)
str(as.POSIXlt(p))
str(t)
str(data.frame(d,p))
str(t[1])
str(d[0])
str(seq(d[1],by=1,length.out=20))
str(data.frame(x=seq(d[1],by=1,length.out=20),y=p[1]+1:20,z=as.difftime(1:20,units="days")))
l <- strptime(c("2020-01-31 13:05:09","2019-07-04 00:00:01"),"%Y-%m-%d %H:%M:%S",tz="UTC")
l
length(l)
l$hour
l[2]
l+60
l[1]-l[2]
sort(l)
order(l)
l$mday <- l$mday+1L
l
as.Date(l)
data.frame(l)
range(l)
is.na(l)
c(l,l)[3]
rep(l[1],2)
as.numeric(l)
l[1] <- "2001-01-01"
l
lapply(l,class)[[1]]
mean(l)
summary(l)
names(l) <- c("a","b")
l
format(l,"%I:%M %p")
l > "2010-01-01"
strptime("1:05 PM 2020-1-2","%I:%M %p %F")
as.POSIXct("2020-06-01 12:00",tz="Europe/London")
format(as.POSIXct("2020-06-01 12:00",tz="UTC"),tz="Asia/Tokyo",usetz=TRUE)
as.POSIXct(1e9,origin="1970-01-01",tz="UTC")
as.POSIXct("01/02/2020 10:30",format="%d/%m/%Y %H:%M")
as.POSIXct("01/02/2020","","%d/%m/%Y")
p <- as.POSIXct("2020-06-01 12:00",tz="UTC")
attr(p,"tzone") <- "America/Chicago"
p
seq(p,by="15 mins",length.out=3)
seq(p,p+7200,by="hour")
difftime(p+90,p)
difftime(p+90,p,units="s")
u <- p+1e5-p
units(u)
units(u) <- "mins"
u
format(u,digits=3)
paste(u)
cat(u,"\n")
u > 5
as.integer(u)
data.frame(u)
trunc(p+100,"mins")
round(p+100,"mins")
ISOdatetime(2020,1,1,1,1,1,"UTC")
table(p)
as.POSIXlt(p)$zone
format(p,"%z %Z")
as.POSIXct(NA)
c(p,NA)
fails(as.POSIXct("2020-13-01"))
p - as.difftime(1,units="days")
df$t <- l[1]
df[1,]
is.element("UTC",OlsonNames())
as.POSIXct("2020-06-01 12:00")
